// Ops that move elements in a regular pattern.

#include "graph/ops/movement.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "graph/ops/families.h"

namespace tandem {
namespace {

void transpose(const Tensor& input, const std::vector<size_t>& permutation, const Tensor& output) {
  // Row by row, since whole matrices of weights pass through here.
  Shape rows = output.shape();
  Shape strides = permuted(row_major_strides(input.shape()), permutation);
  const int64_t length = rows.empty() ? 1 : std::exchange(rows.back(), 1);
  const int64_t step = strides.empty() ? 1 : strides.back();
  const auto width = static_cast<int64_t>(size_of(input.type()));
  for_each_index(rows, [&](const Shape& index, int64_t row) {
    convert_elements(input.type(), input.bytes().data() + offset_of(index, strides) * width, step, input.type(),
                     output.bytes().data() + row * length * width, 1, length);
  });
}

std::vector<Value> infer_transpose(const Call& call) {
  return {{call.type(0), permuted(call.shape(0), transpose_permutation(call))}};
}

void evaluate_transpose(const Call& call, std::span<Tensor> outputs) {
  transpose(call.tensor(0), transpose_permutation(call), outputs[0]);
}

std::vector<Value> infer_block_shuffle(const Call& call) { return {{call.type(0), block_shuffle_of(call).result}}; }

void evaluate_block_shuffle(const Call& call, std::span<Tensor> outputs) {
  const BlockShuffle shuffle = block_shuffle_of(call);
  transpose(call.tensor(0).reshaped(shuffle.split), shuffle.permutation,
            outputs[0].reshaped(permuted(shuffle.split, shuffle.permutation)));
}

AxisRange clamp_range(int64_t start, int64_t end, int64_t step, int64_t length) {
  if (step == 0) invalid("a step is 0");
  if (length <= 0) return {0, 1, length};
  step = std::clamp(step, -length, length);
  const auto from_start = [&](int64_t position) { return position < 0 ? position + length : position; };
  const int64_t last = step > 0 ? length : length - 1;
  start = std::clamp(from_start(start), int64_t{0}, last);
  end = std::clamp(from_start(end), int64_t{step > 0 ? 0 : -1}, last);
  const int64_t distance = std::max<int64_t>(step > 0 ? end - start : start - end, 0);
  return {start, step, ceil_div(distance, std::abs(step))};
}

std::vector<Value> infer_slice(const Call& call) {
  if (call.is_variable(3)) return like_first_input_in_rank(call);
  Shape shape = call.shape(0);
  if (call.is_variable(1) || call.is_variable(2) || call.is_variable(4)) {
    if (!call.has(3)) return like_first_input_in_rank(call);
    for (const size_t axis : resolve_axes(call.list(3), shape.size())) shape[axis] = kDynamic;
  } else {
    std::ranges::transform(slice_ranges(call), shape.begin(), &AxisRange::count);
  }
  return {{call.type(0), shape}};
}

void evaluate_slice(const Call& call, std::span<Tensor> outputs) {
  const std::vector<AxisRange> ranges = slice_ranges(call);
  pick_elements(call.tensor(0), outputs[0], [&](const Shape& index, Shape& from) {
    for (size_t axis = 0; axis < from.size(); ++axis) from[axis] = ranges[axis].start + index[axis] * ranges[axis].step;
  });
}

std::vector<int64_t> split_lengths(const Call& call, int64_t length) {
  const size_t parts = call.node.outputs.size();
  std::vector<int64_t> lengths(parts, kDynamic);
  if (call.is_variable(1) || parts == 0) return lengths;
  if (call.has(1) && call.tensor(1).size() > 0) {
    lengths = call.list(1);
  } else if (length == kDynamic) {
    return lengths;
  } else {
    // Equal parts, with a shorter last one if the axis does not divide.
    std::ranges::fill(lengths, ceil_div(length, std::ssize(lengths)));
    lengths.back() = length - lengths.front() * (std::ssize(lengths) - 1);
  }
  if (lengths.size() != parts || std::ranges::min(lengths) < 0 ||
      !may_equal(std::accumulate(lengths.begin(), lengths.end(), int64_t{0}, add_dimensions), length)) {
    invalid("it cannot split an axis of {} into {} outputs as [{}]", length, parts, fmt::join(lengths, ", "));
  }
  return lengths;
}

std::vector<Value> infer_split(const Call& call) {
  const size_t axis = call.axis(0);
  Shape shape = call.shape(0);
  std::vector<Value> parts;
  for (const int64_t length : split_lengths(call, shape[axis])) {
    shape[axis] = length;
    parts.push_back({call.type(0), shape});
  }
  return parts;
}

void evaluate_split(const Call& call, std::span<Tensor> outputs) {
  const size_t axis = call.axis(0);
  int64_t start = 0;
  for (Tensor& part : outputs) {
    pick_elements(call.tensor(0), part, [&](const Shape& index, Shape& from) {
      from = index;
      from[axis] += start;
    });
    start += part.shape()[axis];
  }
}

std::vector<Value> infer_concat(const Call& call) {
  const size_t axis = resolve_axis(call.node.get<int64_t>("axis"), call.rank(0));
  Shape shape = call.shape(0);
  int64_t length = 0;
  shape[axis] = kDynamic;
  for (size_t input = 0; input < call.input_count(); ++input) {
    const Shape& part = call.shape(input);
    call.require_same_type(0, input);
    if (!may_equal(shape, part)) {
      invalid("{} and {} cannot be joined along axis {}", to_string(call.shape(0)), to_string(part), axis);
    }
    std::ranges::transform(shape, part, shape.begin(), std::ranges::max);
    length = add_dimensions(length, part[axis]);
    shape[axis] = kDynamic;
  }
  shape[axis] = length;
  return {{call.type(0), shape}};
}

void evaluate_concat(const Call& call, std::span<Tensor> outputs) {
  const size_t axis = call.axis(0);
  const Shape strides = row_major_strides(outputs[0].shape());
  int64_t start = 0;
  for (size_t input = 0; input < call.input_count(); ++input) {
    for_each_index(call.shape(input), [&](const Shape& index, int64_t at) {
      outputs[0].copy_element(offset_of(index, strides) + start * strides[axis], call.tensor(input), at);
    });
    start += call.shape(input)[axis];
  }
}

std::vector<Value> infer_expand(const Call& call) {
  const std::optional<Shape> request = listed_shape(call, 1);
  if (!request) return {{call.type(0)}};
  return {{call.type(0), broadcast(call.shape(0), *request)}};
}

std::vector<Value> infer_tile(const Call& call) {
  if (call.is_variable(1)) return like_first_input_in_rank(call);
  Shape shape = *listed_shape(call, 1);
  if (shape.size() != call.rank(0)) invalid("it has {} repeats for an input of rank {}", shape.size(), call.rank(0));
  std::ranges::transform(shape, call.shape(0), shape.begin(), multiply_dimensions);
  return {{call.type(0), shape}};
}

/// Expand and Tile both start over at the end of each input axis.
void evaluate_repetition(const Call& call, std::span<Tensor> outputs) {
  Shape input = call.shape(0);
  input.insert(input.begin(), outputs[0].rank() - input.size(), 1);
  // Axis by axis from the last, in whole blocks.
  const std::span<std::byte> result = outputs[0].bytes();
  std::ranges::copy(call.tensor(0).bytes(), result.begin());
  size_t filled = call.tensor(0).bytes().size();
  size_t block = size_of(call.type(0));
  for (size_t axis = input.size(); axis-- > 0;) {
    block *= input[axis];
    const size_t repeats = outputs[0].shape()[axis] / input[axis];
    for (size_t copy = filled / block * repeats; repeats > 1 && copy-- > 1;) {
      std::memcpy(&result[copy * block], &result[copy / repeats * block], block);
    }
    block *= repeats;
    filled *= repeats;
  }
}

}  // namespace

std::vector<AxisRange> slice_ranges(const Call& call) {
  const Shape& shape = call.shape(0);
  const std::vector<int64_t> starts = call.list(1);
  const std::vector<int64_t> ends = call.list(2);
  const std::vector<size_t> axes =
      call.has(3) ? resolve_axes(call.list(3), shape.size()) : axes_between(0, starts.size());
  const std::vector<int64_t> steps = call.has(4) ? call.list(4) : std::vector<int64_t>(starts.size(), 1);
  if (ends.size() != starts.size() || axes.size() != starts.size() || steps.size() != starts.size() ||
      starts.size() > shape.size()) {
    invalid("its starts, ends, axes and steps differ in number, or outnumber the axes of {}", to_string(shape));
  }

  std::vector<AxisRange> ranges;
  for (const int64_t length : shape) ranges.push_back({.count = length});
  for (size_t i = 0; i < axes.size(); ++i) ranges[axes[i]] = clamp_range(starts[i], ends[i], steps[i], shape[axes[i]]);
  return ranges;
}

std::vector<size_t> transpose_permutation(const Call& call) {
  const size_t rank = call.rank(0);
  std::vector<size_t> permutation = resolve_axes(call.node.get_ints("perm"), rank);
  if (permutation.empty()) {
    permutation = axes_between(0, rank);
    std::ranges::reverse(permutation);
  }
  if (permutation.size() != rank) invalid("'perm' has {} axes, but the input has {}", permutation.size(), rank);
  return permutation;
}

Tensor transposed_tensor(const Tensor& tensor, const std::vector<size_t>& permutation) {
  const Tensor result(tensor.type(), permuted(tensor.shape(), permutation));
  transpose(tensor, permutation, result);
  return result;
}

BlockShuffle block_shuffle_of(const Call& call) {
  call.require_rank(0, 4, 4);
  const int64_t block = call.node.get<int64_t>("blocksize");
  if (block < 1 || block > limits::kWindow) invalid("'blocksize' is {}", block);
  const auto divided = [&](int64_t dimension, int64_t by) {
    if (dimension == kDynamic) return kDynamic;
    if (dimension % by != 0) invalid("blocks of {} do not divide the input {}", block, to_string(call.shape(0)));
    return dimension / by;
  };
  const int64_t n = call.shape(0)[0];
  int64_t c = call.shape(0)[1];
  int64_t h = call.shape(0)[2];
  int64_t w = call.shape(0)[3];
  const bool is_crd = call.node.get_string("mode", "DCR") == "CRD";

  if (call.node.is("SpaceToDepth")) {
    h = divided(h, block);
    w = divided(w, block);
    const Shape result{n, multiply_dimensions(c, block * block), h, w};
    if (is_crd) return {{n, c, h, block, w, block}, {0, 1, 3, 5, 2, 4}, result};
    return {{n, c, h, block, w, block}, {0, 3, 5, 1, 2, 4}, result};
  }
  c = divided(c, block * block);
  const Shape result{n, c, multiply_dimensions(h, block), multiply_dimensions(w, block)};
  if (is_crd) return {{n, c, block, block, h, w}, {0, 1, 4, 2, 5, 3}, result};
  return {{n, block, block, c, h, w}, {0, 3, 4, 1, 5, 2}, result};
}

std::vector<OpDefinition> movement_ops() {
  return {
      {"Concat", 1, kVariadic, infer_concat, evaluate_concat},
      {"DepthToSpace", 1, 1, infer_block_shuffle, evaluate_block_shuffle},
      {"Expand", 2, 2, infer_expand, evaluate_repetition},
      {"Slice", 3, 5, infer_slice, evaluate_slice},
      {"SpaceToDepth", 1, 1, infer_block_shuffle, evaluate_block_shuffle},
      {"Split", 1, 2, infer_split, evaluate_split},
      {"Tile", 2, 2, infer_tile, evaluate_repetition},
      {"Transpose", 1, 1, infer_transpose, evaluate_transpose},
  };
}

}  // namespace tandem
