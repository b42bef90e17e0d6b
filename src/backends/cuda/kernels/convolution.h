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

/// How many rows and columns of the output a thread computes. They share their weights and much of their input.
struct Patch {
  int rows;
  int columns;
};

inline constexpr Patch kFlatPatch{1, 4};
inline constexpr Patch kTallPatch{4, 2};

struct PatchArguments {
  ConvolutionArguments convolution;  ///< Its `sliding` counts patches for pixels.
  Patch patch;
  int output_height = 0;
  int output_width = 0;
};

/// The same, for an undilated 3x3 or 5x5 window with both strides 1 or both 2, and a plain destination with no
/// residual. A pack has 4 channels, or 2 in a flat patch.
void launch_depthwise_patches(const PatchArguments& arguments, cudaStream_t stream);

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
