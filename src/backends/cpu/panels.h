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

/// Cuts each group's outputs into even panels of at most `most_vectors`, each `depth` rows of weights deep.
std::vector<Panel> cut_panels(int64_t groups, int64_t outputs, int64_t depth, int64_t lanes, int64_t most_vectors);

/// Weights in the order in which the routines read them: by panel, tap, input channel and output channel.
/// Constants are packed once, and other weights in every run.
class PackedWeights {
 public:
  /// `weights` is by group, output, input, and the three axes of the kernel.
  PackedWeights(View weights, int64_t most_vectors, Memory& memory);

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
