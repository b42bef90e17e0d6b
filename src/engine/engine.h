#pragma once

#include <algorithm>

#include "backends/kernel_choices.h"
#include "graph/graph.h"
#include "tandem/exec.h"

namespace tandem {

/// A model made ready to run, on any machine and any back end. Kernels are chosen when a Context is made.
struct Engine {
  EngineInfo info;
  /// Simplified and inferred, with each node's device and precision. A dimension is dynamic where its input's range is
  /// open.
  Graph graph;
  KernelChoices kernels;  ///< What timing chose where it was built. They save that time on a like device.
};

/// That of the tensors between its layers that are not held in int8. No half holds every step of INT8, or what is
/// asked for in FP32.
inline Precision working_precision(const Engine& engine) {
  const auto is_half = [](const Node& node) { return node.precision == Precision::Fp16; };
  const bool all_half = engine.info.precision == Precision::Fp16 && std::ranges::all_of(engine.graph.nodes, is_half);
  return all_half ? Precision::Fp16 : Precision::Fp32;
}

/// The bytes of all the graph's constants.
inline size_t weight_bytes(const Graph& graph) {
  size_t bytes = 0;
  for (const auto& [name, value] : graph.values) bytes += value.constant ? value.constant->bytes().size() : 0;
  return bytes;
}

}  // namespace tandem
