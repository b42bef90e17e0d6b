#include "dla/rewrites/axis_map.h"

#include <algorithm>
#include <cmath>

#include "graph/inference.h"
#include "graph/ops/indexing.h"
#include "graph/ops/movement.h"
#include "graph/ops/reduction.h"
#include "graph/ops/sampling.h"
#include "graph/ops/window.h"

namespace tandem::dla {
namespace {

constexpr float kRounding = 2e-5F;
/// Of an axis; the DLA's own limit.
constexpr int64_t kLongestAxis = 8192;

/// Each output copies the input at `source(output)`, or is zero where that is negative.
template <class Source>
AxisMap picking(int64_t inputs, int64_t outputs, const Source& source) {
  AxisMap map{inputs, std::vector<AxisMap::Row>(outputs)};
  for (int64_t output = 0; output < outputs; ++output) {
    if (const int64_t input = source(output); input >= 0) map.rows[output][input] = 1;
  }
  return map;
}

AxisMap from_taps(const Taps& taps, int64_t inputs) {
  AxisMap map{inputs, std::vector<AxisMap::Row>(taps.size())};
  for (size_t entry = 0; entry < taps.sources.size(); ++entry) {
    if (taps.weights[entry] != 0) map.rows[entry / taps.width][taps.sources[entry]] += taps.weights[entry];
  }
  return map;
}

AxisMap averaging(const Call& call, size_t axis) {
  const Window window = window_of(call);
  AxisMap map{call.shape(0)[2 + axis], std::vector<AxisMap::Row>(window.output[axis])};
  for (int64_t output = 0; output < map.outputs(); ++output) {
    int64_t counted = 0;
    for (int64_t tap = 0; tap < window.kernel[axis]; ++tap) {
      const int64_t input = output * window.strides[axis] + tap * window.dilations[axis] - window.pads_begin[axis];
      const bool is_inside = input >= 0 && input < map.inputs;
      if (is_inside) map.rows[output][input] = 1;
      if (is_inside || (call.node.get_flag("count_include_pad") && input < map.inputs + window.pads_end[axis]))
        ++counted;
    }
    for (auto& [input, weight] : map.rows[output]) weight /= static_cast<float>(counted);
  }
  return map;
}

AxisMap summing(int64_t inputs, bool averages) {
  AxisMap map{inputs, {{}}};
  for (int64_t input = 0; input < inputs; ++input) map.rows[0][input] = averages ? 1 / static_cast<float>(inputs) : 1;
  return map;
}

AxisMap map_along(const Call& call, size_t axis, int64_t outputs) {
  const Node& node = call.node;
  const int64_t inputs = call.shape(0)[axis];
  if (node.is("Resize")) return from_taps(resize_taps(call)[axis], inputs);
  if (node.is("AveragePool") && axis >= 2) return averaging(call, axis - 2);
  if (reduce_op_of(node) && outputs != inputs) return summing(inputs, !node.is("ReduceSum"));
  if (node.is("Slice")) {
    return picking(inputs, outputs,
                   [range = slice_ranges(call)[axis]](int64_t i) { return range.start + i * range.step; });
  }
  if (node.is("Pad")) {
    if (node.get_string("mode", "constant") == "constant" && call.has(2) && call.scalar(2) != 0) refuse("it fills");
    return picking(inputs, outputs, [sources = pad_sources(call)[axis]](int64_t i) { return sources[i]; });
  }
  if (node.is("Gather") && axis == call.axis(0)) {
    return picking(inputs, outputs, [&](int64_t i) { return resolve_index(call.tensor(1).integer(i), inputs); });
  }
  return picking(inputs, outputs, [&](int64_t i) { return i % inputs; });
}

float sum_of(const AxisMap::Row& row) {
  float sum = 0;
  for (const auto& [input, weight] : row) sum += weight;
  return sum;
}

/// Where the edge stands in for what lies beyond it, its weight is larger, so each tap is the least that is seen.
std::map<int64_t, float> least_taps(const AxisMap& map, int64_t spread, int64_t stride) {
  std::map<int64_t, float> taps;
  for (int64_t output = 0; output < map.outputs(); ++output) {
    for (const auto& [input, weight] : map.rows[output]) {
      if (std::abs(weight) <= kRounding && map.rows[output].size() <= 2) continue;
      float& tap = taps.try_emplace(input * spread - output * stride, weight).first->second;
      if (std::abs(weight) < std::abs(tap) - kRounding) tap = weight;
    }
  }
  return taps;
}

std::optional<TapPattern> pattern_of(const AxisMap& map, int64_t spread, int64_t stride) {
  constexpr int64_t kMostTaps = 128;
  if (std::max(spread, stride) > kMostTaps) return std::nullopt;
  const std::map<int64_t, float> taps = least_taps(map, spread, stride);
  if (taps.empty() || taps.rbegin()->first - taps.begin()->first >= kMostTaps) return std::nullopt;

  TapPattern pattern{spread, stride, taps.begin()->first};
  pattern.taps.resize(taps.rbegin()->first - pattern.first + 1);
  for (const auto& [offset, weight] : taps) pattern.taps[offset - pattern.first] = weight;
  for (int64_t output = 0; output < map.outputs(); ++output) {
    AxisMap::Row made;
    for (const auto& [offset, weight] : taps) {
      const int64_t position = output * stride + offset;
      if (position >= 0 && position % spread == 0 && position / spread < map.inputs) made[position / spread] = weight;
    }
    const float gain = is_close(made, map.rows[output]) ? 1 : sum_of(map.rows[output]) / sum_of(made);
    for (auto& [input, weight] : made) weight *= gain;
    if (!std::isfinite(gain) || !is_close(made, map.rows[output])) return std::nullopt;
    pattern.gains.push_back(gain);
  }
  return pattern;
}

}  // namespace

bool AxisMap::is_identity() const {
  int64_t position = 0;
  return inputs == outputs() && std::ranges::all_of(rows, [&](const Row& row) { return row == Row{{position++, 1}}; });
}

Tensor AxisMap::matrix() const {
  if (outputs() * inputs > limits::kRewrittenWeights) refuse("it would take too many weights");
  Tensor matrix(DataType::Float32, {outputs(), inputs});
  for (int64_t output = 0; output < outputs(); ++output) {
    for (const auto& [input, weight] : rows[output]) matrix.set_real(output * inputs + input, weight);
  }
  return matrix;
}

bool is_close(const AxisMap::Row& a, const AxisMap::Row& b) {
  // Relative to the row's weights, which are tiny in a long mean.
  const float tolerance = 2 * kRounding / static_cast<float>(std::max<size_t>(std::min(a.size(), b.size()), 2));
  const auto is_matched_in = [&](const AxisMap::Row& other) {
    return [&](const auto& entry) {
      const auto found = other.find(entry.first);
      return std::abs(entry.second - (found == other.end() ? 0 : found->second)) <= tolerance;
    };
  };
  return std::ranges::all_of(a, is_matched_in(b)) && std::ranges::all_of(b, is_matched_in(a));
}

bool is_close(const AxisMap& a, const AxisMap& b) {
  return std::ranges::equal(a.rows, b.rows, [](const auto& x, const auto& y) { return is_close(x, y); });
}

std::vector<AxisMap> axis_maps(const Call& call) {
  const std::optional<Shape> result = infer_outputs(call).front().shape;
  if (!result || !is_static(*result) || result->size() != call.rank(0)) refuse("it changes the rank");
  std::vector<AxisMap> maps;
  for (size_t axis = 0; axis < result->size(); ++axis) {
    if (std::max(call.shape(0)[axis], (*result)[axis]) > kLongestAxis) refuse("an axis is too long");
    maps.push_back(map_along(call, axis, (*result)[axis]));
  }
  return maps;
}

std::optional<TapPattern> sliding_pattern(const AxisMap& map) {
  if (const std::optional<TapPattern> pattern = map.outputs() < 2 ? std::nullopt : pattern_of(map, 1, 1))
    return pattern;
  // The stride shows between the two rows in the middle, at the end that no edge cuts off.
  const AxisMap::Row& a = map.rows[std::max<int64_t>(map.outputs() / 2 - 1, 0)];
  const AxisMap::Row& b = map.rows[map.outputs() / 2];
  if (a.empty() || b.empty()) return std::nullopt;
  return pattern_of(map, 1,
                    std::max({int64_t{1}, b.begin()->first - a.begin()->first, b.rbegin()->first - a.rbegin()->first}));
}

std::optional<TapPattern> spreading_pattern(const AxisMap& map) {
  return map.outputs() % map.inputs == 0 ? pattern_of(map, map.outputs() / map.inputs, 1) : std::nullopt;
}

}  // namespace tandem::dla
