#include "engine/planner/lowering.h"

namespace tandem {

bool lower_grid_sample(PlanBuilder& builder, Layer& layer, const Call& call) {
  const Node& node = layer.node;
  if (!node.is("GridSample") || !is_floating(call.type(0)) || !is_floating(call.type(1)) || call.rank(0) > 5)
    return false;
  const View input = builder.view(node.inputs[0]);
  const View grid = builder.view(node.inputs[1]);
  const size_t rank = input.rank();
  const bool is_channels_last = input.shape[1] > 1 && input.strides[1] == 1;
  const View output =
      builder.allocate_value(node.outputs[0], is_channels_last ? channels_last_order(rank) : row_major_order(rank));

  const int64_t points = element_count(std::span(output.shape).subspan(2));
  builder.add(GridSampling{
      .input = input,
      .grid = builder.reshape(builder.dense(grid, grid.type, row_major_order(rank)),
                              {grid.shape[0], points, grid.shape.back()}),
      .output = builder.reshape(output, {output.shape[0], output.shape[1], points}),
      .sampler = sampler_of(node),
  });
  return true;
}

}  // namespace tandem
