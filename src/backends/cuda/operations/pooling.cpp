#include "backends/cuda/kernels/pooling.h"

#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/lowering.h"

namespace tandem::cuda {

Routine lower(Context& context, const Pooling& pooling) {
  const View output = *as_pixels(pooling.output);
  const int width = std::min(pack_width(*as_pixels(pooling.input)), pack_width(output));
  const PoolingArguments arguments{.sliding = sliding_of(pooling.window, pooling.input, pooling.output, width),
                                   .input = context.address(pooling.input),
                                   .output = context.address(pooling.output),
                                   .output_pitch = static_cast<int>(output.strides[1]),
                                   .averages = pooling.kind != Pooling::Kind::Max,
                                   .counts_pads = pooling.kind == Pooling::Kind::AverageCountingPads};
  return {.launches = {bind_kernel(launch_pooling, arguments)}};
}

}  // namespace tandem::cuda
