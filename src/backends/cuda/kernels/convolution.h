#pragma once

#include <driver_types.h>

#include "backends/cuda/kernels/destination.h"

namespace tandem::cuda {

struct ConvolutionArguments {
  Sliding sliding;
  const void* input = nullptr;
  const void* weights = nullptr;  ///< Of the input's type.
  Destination destination;
  int inputs_per_group = 1;
  Divisor outputs_per_group;
  bool transposed = false;
};

/// Any convolution. The weights are [group, tap, input channel, output channel], and no pack spans two groups.
void launch_direct_convolution(const ConvolutionArguments& arguments, cudaStream_t stream);

/// One filter for each channel, not transposed. The weights are [tap, channel].
void launch_depthwise_convolution(const ConvolutionArguments& arguments, cudaStream_t stream);

/// The same, with a thread for kStripPixels neighbours in a row, which share their weights and most of their input.
/// `sliding` counts strips for pixels. The window is 3x3 or 5x5 and undilated, with a stride of 1 or 2 along the row.
/// A pack has from 2 to kMaxStripWidth channels.
void launch_depthwise_strips(const ConvolutionArguments& arguments, int output_width, cudaStream_t stream);

inline constexpr int kStripPixels = 4;
inline constexpr int kMaxStripWidth = 4;

struct UnfoldArguments {
  Sliding sliding;  ///< With as many output channels as input channels.
  const void* input = nullptr;
  void* output = nullptr;
};

/// Writes [output pixel, tap, channel], with zeros for the pads.
void launch_unfold(const UnfoldArguments& arguments, cudaStream_t stream);

struct EpilogueArguments {
  uint32_t count = 0;
  Divisor packs_per_pixel;
  Destination destination;
};

/// Finishes, in place, the sums that a library has left in the output.
void launch_epilogue(const EpilogueArguments& arguments, cudaStream_t stream);

}  // namespace tandem::cuda
