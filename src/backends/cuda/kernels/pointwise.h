#pragma once

#include <driver_types.h>

#include "backends/cuda/kernels/indexing.h"
#include "graph/ops/scalar.h"

namespace tandem::cuda {

struct PointwiseArguments {
  ScalarFunction function;
  ScalarFunction activation;
  std::array<Operand, 4> operands;  ///< The output, then the inputs.
  Walk<4> walk;
  int width = 1;
};

/// For float32, float16 and steps of int8, in any mix.
void launch_packed_pointwise(const PointwiseArguments& arguments, cudaStream_t stream);

// For every type, with a width of 1.
void launch_real_pointwise(const PointwiseArguments& arguments, cudaStream_t stream);
void launch_integer_pointwise(const PointwiseArguments& arguments, cudaStream_t stream);

/// Fails if the kernels were built for no architecture that the current device can run.
cudaError_t find_kernels();

}  // namespace tandem::cuda
