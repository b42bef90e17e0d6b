#pragma once

#include <unordered_set>

#include "engine/context.h"

namespace tandem {

using NamedTensors = std::unordered_map<std::string, Tensor>;

/// Runs a graph in FP32 without some of its nodes, whose results the caller supplies.
class PartialRun {
 public:
  /// It leaves out the nodes named in `skipped`, which must include all that are not transparent.
  PartialRun(Graph graph, const std::unordered_set<std::string>& skipped, const std::vector<std::string>& wanted,
             const Backend& backend);

  /// Reads its inputs from the tensors, in any type and shape that has their elements, and adds the wanted values that
  /// it computes. Those last until its next run.
  void run(NamedTensors& tensors);

 private:
  std::vector<std::string> inputs_;
  std::vector<std::string> outputs_;
  std::optional<Context> context_;
};

}  // namespace tandem
