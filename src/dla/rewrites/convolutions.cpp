// Convolutions past the DLA's limits. A convolution is a sum over taps and channels, so it can be cut along either.

#include <algorithm>
#include <utility>

#include "dla/rewrites/families.h"
#include "dla/rewrites/filter.h"

namespace tandem::dla {
namespace {

constexpr int64_t kLongestStride = 8;

/// Without the taps at either end that only ever fall on the padding, as with a large dilation on a small input.
Filter trimmed(Filter filter, const Shape& input) {
  for (const size_t axis : {0, 1}) {
    const auto first_read = [&](int64_t tap) { return tap * filter.dilations[axis] - filter.before[axis]; };
    int64_t first = 0;
    int64_t last = filter.kernel(axis) - 1;
    while (first < last && first_read(first) + (filter.output[axis] - 1) * filter.strides[axis] < 0) ++first;
    while (first < last && first_read(last) >= input[2 + axis]) --last;
    filter = with_taps(filter, axis, first, last - first + 1);
  }
  return filter;
}

Filter filter_of(const Patch& p) { return trimmed(Filter::of(p.call), p.call.shape(0)); }

Results padded_apart(Patch& p) { return {convolve(p, p.x, filter_of(p))}; }

Results written_out(Patch& p) { return {convolve(p, p.x, widened(filter_of(p), p.call.shape(0)))}; }

/// The kernel in pieces that fit, or in single rows, which need the least of the buffer.
template <bool kByRows>
Results by_taps(Patch& p) {
  constexpr int64_t kMostPieces = 16;
  const Filter whole = filter_of(p);
  Shape most(2);
  for (const size_t axis : {0, 1}) {
    const bool is_single = whole.dilations[axis] > kWidestKernel || (kByRows && axis == 0);
    most[axis] = is_single ? 1 : ceil_div(whole.kernel(axis), ceil_div(whole.kernel(axis), kWidestKernel));
  }
  const Shape pieces{ceil_div(whole.kernel(0), most[0]), ceil_div(whole.kernel(1), most[1])};
  if (element_count(pieces) == 1 || element_count(pieces) > kMostPieces) return {};

  std::vector<std::string> terms;
  for_each_index(pieces, [&](const Shape& piece, int64_t) {
    Filter part = whole;
    for (const size_t axis : {0, 1}) {
      const int64_t first = piece[axis] * most[axis];
      part = with_taps(part, axis, first, std::min(most[axis], whole.kernel(axis) - first));
    }
    if (!terms.empty()) part.bias.clear();
    terms.push_back(convolve(p, p.x, part));
  });
  return {p.sum(terms)};
}

Tensor sliced(Patch& p, const Tensor& weights, size_t axis, int64_t first, int64_t count) {
  return *p.value(p.slice(p.constant(weights), axis, first, count)).constant;
}

/// Parts of the input channels are added up, and parts of the groups joined.
template <int64_t kParts>
Results by_channels(Patch& p) {
  const Filter whole = filter_of(p);
  const bool is_grouped = whole.groups > 1;
  const int64_t units = is_grouped ? whole.groups : whole.columns();
  if (units < kParts) return {};

  const int64_t inputs = p.call.shape(0)[1] / units;
  const int64_t outputs = whole.rows() / whole.groups;
  std::vector<std::string> parts;
  for (int64_t index = 0; index < kParts; ++index) {
    const int64_t first = index * units / kParts;
    const int64_t count = (index + 1) * units / kParts - first;
    Filter part = whole;
    if (is_grouped) {
      part.groups = count;
      part.weights = sliced(p, whole.weights, 0, first * outputs, count * outputs);
      if (!whole.bias.empty()) part.bias = p.slice(whole.bias, 0, first * outputs, count * outputs);
    } else {
      part.weights = sliced(p, whole.weights, 1, first, count);
      if (index > 0) part.bias.clear();
    }
    parts.push_back(convolve(p, p.slice(p.x, 1, first * inputs, count * inputs), part));
  }
  return {is_grouped ? p.op("Concat", parts, {{"axis", int64_t{1}}}) : p.sum(parts)};
}

/// The largest part of each stride that the DLA takes.
Shape allowed_strides(const Filter& filter) {
  Shape parts{kLongestStride, kLongestStride};
  for (const size_t axis : {0, 1}) {
    while (filter.strides[axis] % parts[axis] != 0) --parts[axis];
  }
  return parts;
}

Results stride_by_pooling(Patch& p) {
  Filter filter = filter_of(p);
  Shape rest = std::exchange(filter.strides, allowed_strides(filter));
  for (const size_t axis : {0, 1}) {
    rest[axis] /= filter.strides[axis];
    filter.output[axis] = (filter.output[axis] - 1) * rest[axis] + 1;
  }
  return {p.op("MaxPool", {convolve(p, p.x, filter)}, {{"kernel_shape", Shape{1, 1}}, {"strides", rest}})};
}

/// A first convolution moves blocks of the plane into the channels, which leaves the second a smaller stride.
Results stride_by_blocks(Patch& p) {
  const Filter whole = undilated(filter_of(p));
  Shape block = allowed_strides(whole);
  for (const size_t axis : {0, 1}) block[axis] = whole.strides[axis] / block[axis];
  const int64_t channels = p.call.shape(0)[1];
  const int64_t area = element_count(block);

  Filter rest = resized(whole, {whole.rows(), whole.columns() * area, ceil_div(whole.kernel(0), block[0]),
                                ceil_div(whole.kernel(1), block[1])});
  for_each_index(whole.weights.shape(), [&](const Shape& tap, int64_t) {
    const int64_t column = tap[1] * area + tap[2] % block[0] * block[1] + tap[3] % block[1];
    rest.at(tap[0], column, tap[2] / block[0], tap[3] / block[1]) = whole.at(tap);
  });
  Filter blocks = Filter::blank(channels * area, 1, block, channels);
  for (int64_t row = 0; row < blocks.rows(); ++row) blocks.at(row, 0, row % area / block[1], row % block[1]) = 1;
  blocks.strides = block;
  blocks.before = std::exchange(rest.before, {0, 0});
  for (const size_t axis : {0, 1}) {
    rest.strides[axis] /= block[axis];
    blocks.output.push_back((rest.output[axis] - 1) * rest.strides[axis] + rest.kernel(axis));
  }
  return {convolve(p, convolve(p, p.x, blocks), rest)};
}

}  // namespace

std::vector<Rewrite> convolution_rewrites() {
  return {
      {"conv-padding",
       "A convolution loses the taps that see only padding. Padding that is still too large moves into a Pad, or the "
       "kernel grows by zeros.",
       {"Conv"},
       {"conv-buffer", "conv-buffer-full", "conv-dilation", "conv-kernel", "conv-padding", "conv-padding-below-kernel"},
       {padded_apart, written_out}},
      {"conv-by-taps",
       "A large kernel or dilation becomes a sum of convolutions with parts of the kernel.",
       {"Conv"},
       {"conv-buffer", "conv-buffer-full", "conv-dilation", "conv-kernel"},
       {by_taps<false>, by_taps<true>}},
      {"conv-by-channels",
       "A convolution that overflows the buffer works on parts of its channels.",
       {"Conv"},
       {"conv-buffer", "conv-buffer-full"},
       {by_channels<2>, by_channels<4>, by_channels<8>}},
      {"conv-stride",
       "A large stride is shared with a convolution before it or a pool behind it.",
       {"Conv"},
       {"conv-stride"},
       {stride_by_blocks, stride_by_pooling}},
  };
}

}  // namespace tandem::dla
