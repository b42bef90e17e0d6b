#pragma once

#include "dla/fitting/survey.h"

namespace tandem::dla {

/// How a whole model fares on the target, in the figures that `check` reports.
struct Standing {
  size_t objections = 0;
  size_t gpu_layers = 0;
  size_t subgraphs = 0;
  double dla_share = 0;
  size_t shuffles = 0;
  bool has_undocumented_opset = false;

  /// The parser comes first. Then no figure may get worse, except that more subgraphs may buy more of the work.
  bool beats(const Standing& other) const;
};

Standing standing_of(const Graph& graph, const Goal& goal);

/// The user's nodes whose rewriting bought nothing: it only made a subgraph of its own, or one that finds no room.
Names rewritten_in_vain(const Graph& source, const Graph& attempt, const Survey& surveyed);

}  // namespace tandem::dla
