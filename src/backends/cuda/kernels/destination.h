#pragma once

#include <cmath>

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

  // Most destinations are plain: the output and the residual are of the input's type, all their pixels are evenly
  // spaced, and the activation is a short one. The rest is for the faster code that kernels have for those.
  bool is_curved = false;  ///< Whether the activation must be computed. Otherwise these bounds stand for it.
  float low = -INFINITY;   ///< For int8, this or 0.
  float high = INFINITY;
};

}  // namespace tandem::cuda
