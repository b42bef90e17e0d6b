#include "backends/cuda/kernels/grid_sampling.h"

#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/lowering.h"

namespace tandem::cuda {

Routine lower(Context& context, const GridSampling& sampling) {
  const auto& [input, grid, output, sampler] = sampling;
  std::array views{output, input, grid};
  auto& [target, source, points] = views;
  source.shape = points.shape = output.shape;
  source.strides = {input.strides[0], input.strides[1], 0};
  points.strides = {grid.strides[0], 0, grid.strides[1]};
  coalesce(views);

  GridSamplingArguments arguments{.sampler = sampler, .rank = static_cast<int>(grid.shape[2])};
  // A pack shares its point, so it can lie only along the channels.
  arguments.width = points.strides.back() == 0 ? pack_width(target) : 1;
  arguments.walk = walk_over<3>(views, arguments.width);
  arguments.output = operand_of(target, context.address(output), arguments.width);
  arguments.input = operand_of(source, context.address(input), arguments.width);
  arguments.grid = operand_of(points, context.address(grid));
  for (int i = 0; i < arguments.rank; ++i) {
    const size_t axis = input.rank() - 1 - i;
    arguments.axes.at(i) = {static_cast<int>(input.shape[axis]), static_cast<int>(input.strides[axis])};
    if (input.strides[axis] % arguments.width != 0) arguments.input.is_packed = false;
  }
  return {.launches = {bind_kernel(launch_grid_sampling, arguments)}};
}

}  // namespace tandem::cuda
