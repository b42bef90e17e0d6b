#pragma once

#include "backends/cuda/kernels/indexing.h"
#include "graph/ops/scalar.h"

namespace tandem::cuda {

/// Images whose pixels are evenly spaced. The operand's step is from one channel to the next.
struct Images {
  Operand elements;
  int image_stride = 0;
  int pixel_stride = 0;
};

/// Where sums go, and what is done to them on the way: scales, bias, residual, then activation.
/// Pixels are counted through all images. The output and the residual are packed for `width` channels.
struct Destination {
  Images output;
  Images residual;
  const float* scales = nullptr;
  const float* bias = nullptr;
  ScalarFunction activation;
  Divisor pixels_per_image;
  int channels = 0;
  int width = 1;
};

}  // namespace tandem::cuda
