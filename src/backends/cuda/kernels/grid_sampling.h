#pragma once

#include <driver_types.h>

#include "backends/cuda/kernels/indexing.h"
#include "graph/ops/grid_sample.h"

namespace tandem::cuda {

struct GridSamplingArguments {
  struct Axis {
    int length = 1;
    int stride = 0;
  };

  Operand output;  ///< Packed.
  Operand input;
  Operand grid;
  AxisSampler sampler;
  int rank = 0;
  std::array<Axis, 3> axes{};  ///< Of the input, in the order in which a point lists them.
  /// The output, the input without its sampled axes, and the grid.
  Walk<3> walk;
  int width = 1;
};

void launch_grid_sampling(const GridSamplingArguments& arguments, cudaStream_t stream);

}  // namespace tandem::cuda
