#pragma once

#include "dla/fitting/fit.h"
#include "dla/fitting/precedents.h"

namespace tandem::dla {

/// What one attempt at a model is after.
struct Goal {
  const Terms& terms;
  Precedents& precedents;
  /// What one patch may add. Past that, the DLA is not worth its price.
  double most_added_macs = 0;
  /// False if only the parser matters, as on a board without a DLA.
  bool wants_dla = true;
  /// The user's nodes that stay off the DLA even if they could be brought there.
  Names spared;

  bool spares(const Node& node) const;
};

/// A graph or a fragment, with what has been done to it.
struct Draft {
  Graph graph;
  std::vector<Edit> edits;
  Names transposed;

  /// Removes the identities that splicing leaves, and all that is no longer needed.
  void tidy();
};

double total_macs(const Graph& graph);

}  // namespace tandem::dla
