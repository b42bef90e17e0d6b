#include "dla/rewrites/filter.h"

#include <algorithm>

#include "graph/ops/window.h"

namespace tandem::dla {
namespace {

std::string add_node(Sketch& sketch, const std::string& op, const std::string& x, const Filter& filter, Shape pads) {
  std::vector inputs{x, sketch.weights(x, filter.weights)};
  if (!filter.bias.empty()) inputs.push_back(filter.bias);
  return sketch.op(op, inputs,
                   {{"dilations", filter.dilations},
                    {"group", filter.groups},
                    {"kernel_shape", spatial_dimensions(filter.weights.shape())},
                    {"pads", std::move(pads)},
                    {"strides", filter.strides}});
}

}  // namespace

Filter Filter::blank(int64_t outputs, int64_t inputs_per_group, const Shape& kernel, int64_t groups) {
  const Shape shape{outputs, inputs_per_group, kernel[0], kernel[1]};
  if (element_count(shape) > limits::kRewrittenWeights) refuse("it would take too many weights");
  return {.weights = Tensor(DataType::Float32, shape), .groups = groups};
}

Filter Filter::of(const Call& call) {
  const Window window = window_of(call);
  return {.weights = call.tensor(1).cast(DataType::Float32),
          .bias = call.has(2) ? call.node.inputs[2] : "",
          .groups = call.node.get_int("group", 1),
          .strides = window.strides,
          .dilations = window.dilations,
          .before = window.pads_begin,
          .output = window.output};
}

int64_t Filter::after(size_t axis, const Shape& input) const {
  const int64_t exact = (output[axis] - 1) * strides[axis] + extent(axis) - before[axis] - input[2 + axis];
  // Less than a stride may be left over.
  return exact < 0 ? std::min<int64_t>(exact + strides[axis] - 1, 0) : exact;
}

Filter resized(Filter filter, const Shape& shape) {
  filter.weights = Filter::blank(shape[0], shape[1], spatial_dimensions(shape)).weights;
  return filter;
}

Filter with_taps(const Filter& filter, size_t axis, int64_t first, int64_t count) {
  if (first == 0 && count == filter.kernel(axis)) return filter;
  Shape shape = filter.weights.shape();
  shape[2 + axis] = count;
  Filter result = resized(filter, shape);
  Shape source;
  for_each_index(shape, [&](const Shape& index, int64_t) {
    source = index;
    source[2 + axis] += first;
    if (source[2 + axis] >= 0 && source[2 + axis] < filter.kernel(axis)) result.at(index) = filter.at(source);
  });
  result.before[axis] -= first * filter.dilations[axis];
  if (count == 1) result.dilations[axis] = 1;
  return result;
}

Filter undilated(const Filter& filter) {
  if (filter.dilations == Shape{1, 1}) return filter;
  Filter result = resized(filter, {filter.rows(), filter.columns(), filter.extent(0), filter.extent(1)});
  for_each_index(filter.weights.shape(), [&](const Shape& index, int64_t) {
    result.at(index[0], index[1], index[2] * filter.dilations[0], index[3] * filter.dilations[1]) = filter.at(index);
  });
  result.dilations = {1, 1};
  return result;
}

Filter ungrouped(const Filter& filter) {
  if (filter.groups == 1) return filter;
  Filter result =
      resized(filter, {filter.rows(), filter.columns() * filter.groups, filter.kernel(0), filter.kernel(1)});
  for_each_index(filter.weights.shape(), [&](const Shape& index, int64_t) {
    const int64_t group = index[0] / (filter.rows() / filter.groups);
    result.at(index[0], group * filter.columns() + index[1], index[2], index[3]) = filter.at(index);
  });
  result.groups = 1;
  return result;
}

Filter widened(const Filter& filter, const Shape& input) {
  Filter result = undilated(filter);
  for (const size_t axis : {0, 1}) {
    // A zero in front of the kernel adds one to the padding at the start, and allows one more at the end.
    const int64_t most = result.kernel(axis) - 1;
    const int64_t after = result.after(axis, input);
    const int64_t leading = std::max({int64_t{0}, -result.before[axis], after - most});
    const int64_t trailing = std::max({int64_t{0}, -after, result.before[axis] - most});
    result = with_taps(result, axis, -leading, leading + result.kernel(axis) + trailing);
  }
  return result;
}

std::string convolve(Sketch& sketch, const std::string& x, const Filter& filter) {
  const Shape& input = sketch.shape(x);
  Shape pads{filter.before[0], filter.before[1], filter.after(0, input), filter.after(1, input)};
  Shape outside(4, 0);
  for (size_t side = 0; side < pads.size(); ++side) {
    outside[side] = pads[side] - std::clamp<int64_t>(pads[side], 0, filter.kernel(side % 2) - 1);
    pads[side] -= outside[side];
  }
  return add_node(sketch, "Conv", sketch.pad(x, {0, 0, outside[0], outside[1], 0, 0, outside[2], outside[3]}), filter,
                  pads);
}

std::string deconvolve(Sketch& sketch, const std::string& x, const Filter& filter) {
  // Zeros around the kernel make the result reach over the whole output, so that all of that gets the bias.
  Filter covering = undilated(filter);
  Shape starts;
  for (const size_t axis : {0, 1}) {
    const int64_t leading = std::max<int64_t>(-filter.before[axis], 0);
    starts.push_back(filter.before[axis] + leading);
    const int64_t needed = starts[axis] + filter.output[axis] - (sketch.shape(x)[2 + axis] - 1) * filter.strides[axis];
    covering =
        with_taps(covering, axis, -leading, std::max({leading + covering.kernel(axis), needed, filter.strides[axis]}));
  }
  std::string whole = add_node(sketch, "ConvTranspose", x, covering, Shape(4, 0));
  if (spatial_dimensions(sketch.shape(whole)) == filter.output) return whole;
  const Shape ends{starts[0] + filter.output[0], starts[1] + filter.output[1]};
  return sketch.op("Slice", {whole, sketch.list(starts), sketch.list(ends), sketch.list({2, 3})});
}

}  // namespace tandem::dla
