#pragma once

#include "dla/fitting/draft.h"
#include "dla/placement.h"

namespace tandem::dla {

/// What the target holds against a node, or against a whole graph.
struct Faults {
  size_t objections = 0;  ///< Of the parser, and of the opset.
  size_t refusals = 0;    ///< Layers that break a rule of the DLA, where the goal minds that.
  std::vector<std::string> rules;

  bool any() const { return objections + refusals > 0; }
};

struct Survey {
  Placement placement;
  std::vector<Faults> nodes;
  Faults total;
  double ms = 0;  ///< The latency estimate.
};

Survey survey(const Graph& graph, const Goal& goal);

}  // namespace tandem::dla
