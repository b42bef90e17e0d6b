#pragma once

#include <driver_types.h>

#include "backends/cuda/kernels/indexing.h"

namespace tandem::cuda {

/// Copies images of any layout to [image, row, column, channel] in whole packs of kMaxPackBytes. Each pixel of the
/// output takes a block of the input's, as [row, column, channel], and zeros fill what is left.
struct RegroupArguments {
  struct Axis {
    uint32_t input = 1;
    int stride = 0;
    int origin = 0;  ///< Where in the input the first block starts.
    Divisor block;
    uint32_t output = 1;
  };

  const void* input = nullptr;
  DataType input_type = DataType::Unknown;
  int image_stride = 0;
  int channel_stride = 0;
  Divisor channels;
  Axis rows;
  Axis columns;

  void* output = nullptr;   ///< Int8 if the input is, and otherwise float16.
  uint32_t count = 0;       ///< Of packs.
  Divisor packs_per_image;  ///< May be more than its pixels have.
  Divisor packs_per_pixel;
  Divisor output_width;
};

void launch_regroup(const RegroupArguments& arguments, cudaStream_t stream);

}  // namespace tandem::cuda
