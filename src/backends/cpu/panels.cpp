#include "backends/cpu/panels.h"

namespace tandem::cpu {
namespace {

/// Cuts each group's outputs into even panels of at most `most_vectors`, each `depth` rows of weights deep.
std::vector<Panel> cut_panels(int64_t groups, int64_t outputs, int64_t depth, int64_t lanes, int64_t most_vectors) {
  const int64_t vectors = ceil_div(outputs, lanes);
  const int64_t count = ceil_div(vectors, most_vectors);
  std::vector<Panel> panels;
  for (int64_t group = 0; group < groups; ++group) {
    for (int64_t index = 0; index < count; ++index) {
      const int64_t first = vectors * index / count * lanes;
      const int64_t width = vectors * (index + 1) / count * lanes - first;
      panels.push_back(
          {group, first, std::min(width, outputs - first), width, (group * vectors * lanes + first) * depth});
    }
  }
  return panels;
}

}  // namespace

PackedWeights::PackedWeights(View weights, int64_t lanes, int64_t most_vectors, Memory& memory)
    : memory_(&memory), weights_(std::move(weights)), source_(memory.peek(weights_)) {
  const int64_t depth = axes_of(weights_, 2, 6).size();
  panels_ = cut_panels(weights_.shape[0], weights_.shape[1], depth, lanes, most_vectors);
  const int64_t size = panels_.back().offset + panels_.back().width * depth;
  if (memory.is_constant(weights_)) {
    pack(constant_ = memory.allocate_floats(size));
  } else {
    memory.reserve_shared_scratch(size);
  }
}

const float* PackedWeights::refreshed() const {
  if (constant_) return constant_;
  pack(memory_->shared_scratch());
  return memory_->shared_scratch();
}

void PackedWeights::pack(float* packed) const {
  const Shape& shape = weights_.shape;
  const Shape& strides = weights_.strides;
  const int64_t kernel_rows = shape[3] * shape[4];
  parallel_for(std::ssize(panels_), weights_.size(), [&](int64_t index) {
    const Panel& panel = panels_[index];
    const int64_t tap_size = shape[2] * panel.width;
    float* to = packed + panel.offset;
    // Stray denormals in the spare lanes would be slow.
    if (panel.columns < panel.width) std::fill_n(to, kernel_rows * shape[5] * tap_size, 0.0F);
    for (int64_t row = 0; row < kernel_rows; ++row, to += shape[5] * tap_size) {
      float* from = source_ + panel.group * strides[0] + panel.first * strides[1] + row / shape[4] * strides[3] +
                    row % shape[4] * strides[4];
      memory_->routines().copy({from, strides[5], strides[2], strides[1]}, {to, tap_size, panel.width},
                               {shape[5], shape[2], panel.columns});
    }
  });
}

}  // namespace tandem::cpu
