#pragma once

#include "backends/cpu/kernel.h"

namespace tandem::cpu {

/// Some of the output channels of one group.
struct Panel {
  int64_t group;
  int64_t first;
  int64_t columns;
  int64_t width;   ///< The columns, padded to whole vectors.
  int64_t offset;  ///< Of its weights among all.
};

/// Weights in the order in which the routines read them: by panel, tap, input channel and output channel.
/// Constants are packed once, and other weights in every run.
class PackedWeights {
 public:
  /// `weights` is by group, output, input, and the three axes of the kernel.
  PackedWeights(View weights, int64_t lanes, int64_t most_vectors, Memory& memory);

  std::span<const Panel> panels() const { return panels_; }
  /// The weights for this run.
  const float* refreshed() const;

 private:
  void pack(float* packed) const;

  const Memory* memory_;
  View weights_;
  float* source_;
  std::vector<Panel> panels_;
  float* constant_ = nullptr;
};

}  // namespace tandem::cpu
