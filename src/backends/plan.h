#pragma once

#include "backends/operations.h"

namespace tandem {

/// A constant, or a stretch of the arena.
struct Buffer {
  size_t bytes = 0;
  std::optional<Tensor> constant;
  size_t arena_offset = 0;  ///< A multiple of kArenaAlignment.
};

inline constexpr size_t kArenaAlignment = 256;

struct Step {
  Operation operation;
  size_t layer = 0;  ///< The index of the layer whose work this is.
  /// Only the next step reads the output, as its input. The back end hands it over a line at a time, in the cache, so
  /// it has no place in the arena. Each step of such a chain is a Pooling or a Convolution that is not transposed and
  /// has constant weights, over two axes. A Convolution past the first is depthwise, or has one tap and no pads.
  bool is_chained = false;
};

/// All that a back end needs to run a model at fixed shapes: the steps, in order, and where each tensor lies.
/// Buffers whose lives do not overlap share the arena, but inputs and outputs keep their bytes from run to run.
struct Plan {
  DataType working_type = DataType::Float32;
  std::vector<Buffer> buffers;
  size_t arena_bytes = 0;
  std::vector<View> inputs;  ///< Dense, row-major, in the arena and of the model's types, as are the outputs.
  std::vector<View> outputs;
  std::vector<Step> steps;

  /// Null unless the view lies in a constant.
  const Tensor* constant_under(const View& view) const {
    return buffers[view.buffer].constant ? &*buffers[view.buffer].constant : nullptr;
  }
};

}  // namespace tandem
