#pragma once

#include <algorithm>
#include <ranges>

#include "graph/graph.h"

// Caffe and UFF leave the batch to the engine, so their importers keep the first axis open, under a symbol.
namespace tandem {

/// Whether all axes behind the batch are known.
inline bool has_static_sample(const Shape& shape) {
  return std::ranges::count(shape | std::views::drop(1), kDynamic) == 0;
}

/// Gives that axis its size in every value that has the symbol.
inline void close_batch(Graph& graph, int64_t batch) {
  for (Value& value : graph.values | std::views::values) {
    if (value.dimension_names.empty() || value.shape.value().empty() || value.shape->front() != kDynamic) continue;
    value.shape->front() = batch;
    value.dimension_names.clear();
  }
}

}  // namespace tandem
