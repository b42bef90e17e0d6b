// The DLA pools windows of at most 8. A maximum of maxima is a maximum, and a mean of equal parts a mean.

#include <algorithm>
#include <array>
#include <numeric>

#include "dla/rewrites/families.h"
#include "dla/rewrites/filter.h"
#include "graph/ops/reduction.h"
#include "graph/ops/rounding.h"
#include "graph/ops/window.h"

namespace tandem::dla {
namespace {

/// One pool along one axis.
struct Stage {
  int64_t window = 1;
  int64_t stride = 1;
  int64_t before = 0;
  int64_t after = 0;
};
using Cascade = std::vector<Stage>;

std::string run_cascades(Patch& p, bool takes_maximum, std::array<Cascade, 2> axes) {
  std::string x = p.x;
  const size_t length = std::max(axes[0].size(), axes[1].size());
  for (Cascade& axis : axes) axis.resize(length);
  for (size_t index = 0; index < length; ++index) {
    const Stage& down = axes[0][index];
    const Stage& across = axes[1][index];
    Attributes attributes{{"kernel_shape", Shape{down.window, across.window}},
                          {"strides", Shape{down.stride, across.stride}},
                          {"pads", Shape{down.before, across.before, down.after, across.after}}};
    if (!takes_maximum) attributes["count_include_pad"] = int64_t{1};
    x = p.op(takes_maximum ? "MaxPool" : "AveragePool", {x}, attributes);
  }
  return x;
}

int64_t widest_divisor(int64_t length) {
  int64_t window = kWidestPool;
  while (length % window != 0) --window;
  return window;
}

/// Down to one element. Where no window divides the length, the last one reaches into padding.
Cascade collapsing(int64_t length) {
  Cascade stages;
  while (length > 1) {
    int64_t window = widest_divisor(length);
    if (window == 1) window = ceil_div(length, ceil_div(length, kWidestPool));
    stages.push_back({window, window, 0, round_up(length, window) - length});
    length = ceil_div(length, window);
  }
  return stages;
}

/// Whether it reduces the height and the width. Refuses a node that does anything else.
std::array<bool, 2> collapsed_axes(const Patch& p) {
  const Shape& input = p.call.shape(0);
  const Shape& result = p.result_shape();
  if (result[0] != input[0] || result[1] != input[1]) refuse("it reduces the batch or the channels");
  if (!reduce_op_of(p.node)) {
    const Window window = window_of(p.call);
    for (const size_t axis : {0, 1}) {
      const bool is_untouched = window.kernel[axis] == 1 && window.strides[axis] == 1;
      const bool is_whole = window.kernel[axis] == input[2 + axis] && result[2 + axis] == 1;
      if (window.pads_begin[axis] + window.pads_end[axis] > 0 || !(is_untouched || is_whole)) refuse("it slides");
    }
  }
  return {result[2] != input[2], result[3] != input[3]};
}

bool takes_maximum(const Node& node) { return node.is("MaxPool") || reduce_op_of(node) == ReduceOp::Max; }

Results global_cascade(Patch& p) {
  const std::array<bool, 2> collapses = collapsed_axes(p);
  std::array<Cascade, 2> axes;
  int64_t elements = 1;
  int64_t divisor = 1;  // What the averages divide by, padding included.
  for (const size_t axis : {0, 1}) {
    if (!collapses[axis]) continue;
    elements *= p.call.shape(0)[2 + axis];
    axes[axis] = collapsing(p.call.shape(0)[2 + axis]);
    for (const Stage& stage : axes[axis]) divisor *= stage.window;
  }
  const std::string pooled = run_cascades(p, takes_maximum(p.node), axes);
  if (takes_maximum(p.node)) return {pooled};
  return {p.affine(pooled, static_cast<float>(divisor) / static_cast<float>(p.node.is("ReduceSum") ? 1 : elements), 0)};
}

Cascade narrowing(Stage rest, bool takes_maximum) {
  Cascade stages;
  while (rest.window > kWidestPool || rest.stride > 2 * kWidestPool) {
    const int64_t tile = widest_divisor(std::gcd(rest.window, rest.stride));
    if (tile > 1 && rest.before == 0 && rest.after == 0) {
      stages.push_back({tile, tile});
      rest = {rest.window / tile, rest.stride / tile};
      continue;
    }
    if (const int64_t step = widest_divisor(rest.stride); rest.window <= kWidestPool && step > 1) {
      // The second pool only skips what the first has made too much.
      stages.push_back({rest.window, step, rest.before, rest.after});
      rest = {1, rest.stride / step};
      continue;
    }
    if (!takes_maximum || rest.window <= kWidestPool) refuse("it cannot be tiled");
    // Windows that overlap: the first takes its share of the padding, so that both stay below their sizes.
    constexpr int64_t kGrowth = kWidestPool - 2;
    const auto share = [&](int64_t padding) { return ceil_div(padding * kGrowth, rest.window - 1); };
    const Stage& first = stages.emplace_back(kGrowth + 1, 1, share(rest.before), share(rest.after));
    rest = {rest.window - kGrowth, rest.stride, rest.before - first.before, rest.after - first.after};
  }
  stages.push_back(rest);
  return stages;
}

Stage stage_of(const Patch& p, size_t axis) {
  const Window window = window_of(p.call);
  if (window.dilations[axis] != 1) refuse("it is dilated");
  const int64_t reach = (window.output[axis] - 1) * window.strides[axis] + window.kernel[axis];
  return {window.kernel[axis], window.strides[axis], window.pads_begin[axis],
          std::max<int64_t>(reach - window.pads_begin[axis] - p.call.shape(0)[2 + axis], 0)};
}

Results sliding_cascade(Patch& p) {
  const bool is_maximum = takes_maximum(p.node);
  const std::array stages{stage_of(p, 0), stage_of(p, 1)};
  const auto is_padded = [](const Stage& stage) { return stage.before + stage.after > 0; };
  if (!is_maximum && std::ranges::any_of(stages, is_padded)) return {};
  return {run_cascades(p, is_maximum, {narrowing(stages[0], is_maximum), narrowing(stages[1], is_maximum)})};
}

/// Both pools of a plane of ones tell by how much counting the padding falls short.
Results counting_the_padding(Patch& p) {
  Attributes attributes = p.node.attributes;
  attributes["count_include_pad"] = int64_t{1};
  const std::string ones = p.expand(p.number(p.x, 1), {1, 1, p.call.shape(0)[2], p.call.shape(0)[3]});
  const std::string correction =
      p.op("Div", {p.op("AveragePool", {ones}, p.node.attributes), p.op("AveragePool", {ones}, attributes)});
  return {p.op("Mul", {p.op("AveragePool", {p.x}, attributes), correction})};
}

/// Halves the channels until one is left. With an odd number, the halves overlap.
Results maximum_of_channels(Patch& p) {
  if (reduced_axes(p.call) != std::vector<size_t>{1}) return {};
  std::string x = p.x;
  for (int64_t channels = p.shape(x)[1]; channels > 1; channels = p.shape(x)[1]) {
    const int64_t half = ceil_div(channels, 2);
    x = p.op("Max", {p.slice(x, 1, 0, half), p.slice(x, 1, channels - half, half)});
  }
  return {x};
}

/// Along each axis, the Max of one slice for each tap. The padding is a number that never wins.
Results dilated_maximum(Patch& p) {
  const Window window = window_of(p.call);
  if (window.dilations == Shape{1, 1}) return {};
  const float lowest = p.call.type(0) == DataType::Float16 ? -kLargestHalf : std::numeric_limits<float>::lowest();
  std::string x = p.x;
  for (const size_t axis : {0, 1}) {
    const int64_t span = (window.output[axis] - 1) * window.strides[axis] + 1;
    Shape amounts(8, 0);
    amounts[2 + axis] = window.pads_begin[axis];
    amounts[6 + axis] = std::max<int64_t>(span + window.extent(axis) - 1 - amounts[2 + axis] - p.shape(x)[2 + axis], 0);
    const std::string padded = amounts == Shape(8, 0) ? x : p.op("Pad", {x, p.list(amounts), p.number(x, lowest)});
    for (int64_t tap = 0; tap < window.kernel[axis]; ++tap) {
      const int64_t start = tap * window.dilations[axis];
      const std::string taken =
          p.op("Slice", {padded, p.list({start}), p.list({start + span}), p.list({static_cast<int64_t>(2 + axis)}),
                         p.list({window.strides[axis]})});
      x = tap == 0 ? taken : p.op("Max", {x, taken});
    }
  }
  return {x};
}

}  // namespace

std::vector<Rewrite> pooling_rewrites() {
  return {
      {"global-pool",
       "A mean, sum or maximum over the plane becomes a cascade of small pools.",
       {"AveragePool", "GlobalAveragePool", "GlobalMaxPool", "MaxPool", "ReduceMax", "ReduceMean", "ReduceSum"},
       {},
       {global_cascade}},
      {"pool-cascade",
       "A pool with a large window, stride or padding becomes a cascade of small ones.",
       {"AveragePool", "MaxPool"},
       {"pool-padding", "pool-stride", "pool-window"},
       {sliding_cascade}},
      {"dilated-max-pool",
       "A dilated MaxPool becomes the Max of shifted slices.",
       {"MaxPool"},
       {kAnyParserRule},
       {dilated_maximum}},
      {"channel-maximum",
       "A maximum over the channels becomes a tree of Maxes.",
       {"ReduceMax"},
       {},
       {maximum_of_channels}},
      {"pool-counts-padding",
       "An average counts its padding, and a scale corrects the edges.",
       {"AveragePool"},
       {"pool-average-padding"},
       {counting_the_padding}},
  };
}

}  // namespace tandem::dla
