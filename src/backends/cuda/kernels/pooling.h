#pragma once

#include <driver_types.h>

#include "backends/cuda/kernels/indexing.h"

namespace tandem::cuda {

struct PoolingArguments {
  Sliding sliding;
  const void* input = nullptr;
  void* output = nullptr;
  int output_pitch = 0;
  bool averages = false;
  bool counts_pads = false;
};

void launch_pooling(const PoolingArguments& arguments, cudaStream_t stream);

}  // namespace tandem::cuda
