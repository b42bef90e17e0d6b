#pragma once

#include "backends/cuda/operations/context.h"
#include "backends/cuda/runtime/tuner.h"

namespace tandem::cuda {

/// Whether it is flexible and has no groups. Its weights may have any strides.
bool fits_tiles(const Context& context, const Convolution& convolution);

/// Our kernels for tensor cores.
Candidates tile_candidates(Context& context, const Convolution& convolution);

}  // namespace tandem::cuda
