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

/// That of the tensors between its layers that are not held in int8. No half holds what is asked for in FP32, or every
/// step of the emulated DLA's INT8.
inline Precision working_precision(const Engine& engine) {
  const auto has = [&](Precision wanted) {
    return std::ranges::count(engine.graph.nodes, wanted, &Node::precision) > 0;
  };
  if (engine.info.precision == Precision::Fp32 || has(Precision::Fp32)) return Precision::Fp32;
  return !has(Precision::Int8) || (has(Precision::Fp16) && !engine.info.dla) ? Precision::Fp16 : Precision::Fp32;
}

/// The bytes of all the graph's constants.
inline size_t weight_bytes(const Graph& graph) {
  size_t bytes = 0;
  for (const auto& [name, value] : graph.values) bytes += value.constant ? value.constant->bytes().size() : 0;
  return bytes;
}

}  // namespace tandem
