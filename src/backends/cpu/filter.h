#pragma once

#include "backends/cpu/line.h"
#include "backends/cpu/spans.h"

namespace tandem::cpu {

// The axes of a filter's images.
inline constexpr size_t kBatch = 0;
inline constexpr size_t kGroup = 1;
inline constexpr size_t kChannel = 2;
inline constexpr size_t kDepth = 3;
inline constexpr size_t kHeight = 4;
inline constexpr size_t kWidth = 5;

/// A convolution in the one form that the kernels take. Matrix products and transposed convolutions come down to it.
struct Filter {
  View input;    ///< With any strides.
  View weights;  ///< By group, output, input, depth, height and width, with any strides. A kernel may have no taps.
  View output;   ///< The channels of a group lie side by side, as do the residual's.
  Slides slides;
  std::optional<View> bias;  ///< By group and channel.
  std::optional<View> residual;
  ScalarFunction activation;

  int64_t groups() const { return weights.shape[0]; }
  /// Of one group.
  int64_t outputs() const { return weights.shape[1]; }
  int64_t inputs() const { return weights.shape[2]; }
  int64_t taps() const { return slides[0].kernel * slides[1].kernel * slides[2].kernel; }
  bool has_scattered_input() const { return inputs() > 1 && input.strides[kChannel] != 1; }
  /// The multiply-adds, in the elements of plain work that take as long.
  int64_t effort() const { return output.size() * (1 + taps() * inputs() / 8); }
};

Kernel compile_direct(const Filter& filter, Memory& memory);
LineKernel compile_direct_lines(const Filter& filter, Memory& memory);

bool suits_depthwise(const Filter& filter);
Kernel compile_depthwise(const Filter& filter, Memory& memory);
LineKernel compile_depthwise_lines(const Filter& filter, Memory& memory);

bool suits_winograd(const Filter& filter, const Memory& memory);
Kernel compile_winograd(const Filter& filter, Memory& memory);

}  // namespace tandem::cpu
