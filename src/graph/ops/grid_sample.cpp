#include "graph/ops/grid_sample.h"

#include <algorithm>

#include "graph/ops/families.h"

namespace tandem {
namespace {

std::vector<Value> infer_grid_sample(const Call& call) {
  call.require_rank(0, 3);
  call.require_rank(1, call.rank(0), call.rank(0));
  const Shape& input = call.shape(0);
  const Shape& grid = call.shape(1);
  if (!may_equal(grid[0], input[0]) || !may_equal(grid.back(), std::ssize(input) - 2) || element_count(input) == 0) {
    invalid("a grid of {} does not fit an input of {}", to_string(grid), to_string(input));
  }
  Shape shape = grid;
  shape.pop_back();
  shape.insert(shape.begin() + 1, input[1]);
  return {{call.type(0), shape}};
}

void evaluate_grid_sample(const Call& call, std::span<Tensor> outputs) {
  const Tensor& input = call.tensor(0);
  const Shape strides = row_major_strides(input.shape());
  const int64_t axes = std::ssize(strides) - 2;
  const int64_t channels = input.shape()[1];
  const int64_t points = outputs[0].size() / input.shape()[0] / channels;
  const AxisSampler sampler = sampler_of(call.node);
  const Shape widths(axes, sampler.width);
  std::vector<AxisSampler::Tap<double>> taps(axes * widths[0]);
  std::vector<double> sums(channels);

  for_each_index({input.shape()[0], points}, [&](const Shape& place, int64_t point) {
    // A point lists x first, which is the last axis.
    for (int64_t axis = 0; axis < axes; ++axis) {
      const double coordinate = call.tensor(1).real((point + 1) * axes - 1 - axis);
      for (int i = 0; i < sampler.width; ++i)
        taps[axis * widths[0] + i] = sampler.tap(coordinate, input.shape()[2 + axis], i);
    }
    std::ranges::fill(sums, 0);
    for_each_index(widths, [&](const Shape& tap, int64_t) {
      double weight = 1;
      int64_t source = place[0] * strides[0];
      for (int64_t axis = 0; axis < axes; ++axis) {
        weight *= taps[axis * widths[0] + tap[axis]].weight;
        source += taps[axis * widths[0] + tap[axis]].position * strides[2 + axis];
      }
      for (int64_t c = 0; weight != 0 && c < channels; ++c) sums[c] += weight * input.real(source + c * strides[1]);
    });
    for (int64_t c = 0; c < channels; ++c) outputs[0].set_real((place[0] * channels + c) * points + place[1], sums[c]);
  });
}

}  // namespace

AxisSampler sampler_of(const Node& node) {
  AxisSampler sampler{.margin = node.get_flag("align_corners") ? 0 : 0.5F};
  const std::string mode = node.get_string("mode", "linear");
  if (mode != "nearest" && mode != "linear" && mode != "cubic") invalid("'mode' is '{}'", mode);
  if (mode != "linear") sampler.width = mode == "cubic" ? 4 : 1;

  const std::string padding = node.get_string("padding_mode", "zeros");
  if (padding != "zeros" && padding != "border" && padding != "reflection") invalid("'padding_mode' is '{}'", padding);
  if (padding != "zeros")
    sampler.padding = padding == "border" ? AxisSampler::Padding::Border : AxisSampler::Padding::Reflection;
  return sampler;
}

std::vector<OpDefinition> grid_sample_ops() { return {{"GridSample", 2, 2, infer_grid_sample, evaluate_grid_sample}}; }

}  // namespace tandem
