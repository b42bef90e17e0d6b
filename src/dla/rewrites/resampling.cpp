// Ways to apply the maps of axis_map.h. Along the channels any map is a 1x1 convolution; the ways differ in the plane.

#include <algorithm>

#include "dla/rewrites/axis_map.h"
#include "dla/rewrites/families.h"
#include "dla/rewrites/filter.h"
#include "graph/ops/window.h"

namespace tandem::dla {
namespace {

using Plane = std::span<const AxisMap>;  ///< The maps of the height and the width.

std::string across_channels(Patch& p, const std::string& x, const AxisMap& map) {
  if (map.is_identity()) return x;
  return convolve(
      p, x,
      {.weights = map.matrix().reshaped({map.outputs(), map.inputs, 1, 1}), .output = spatial_dimensions(p.shape(x))});
}

/// Works on the plane while it has the fewer channels.
template <auto kInPlane>
Results on_image(Patch& p) {
  p.require_finite(p.x);
  const std::vector<AxisMap> maps = axis_maps(p.call);
  const Plane plane = std::span(maps).subspan(2);
  if (!maps[0].is_identity() || std::ranges::all_of(plane, &AxisMap::is_identity)) return {};
  if (maps[1].outputs() < maps[1].inputs) return {kInPlane(p, across_channels(p, p.x, maps[1]), plane)};
  return {across_channels(p, kInPlane(p, p.x, plane), maps[1])};
}

Results channels_alone(Patch& p) {
  p.require_finite(p.x);
  const std::vector<AxisMap> maps = axis_maps(p.call);
  if (!maps[0].is_identity() || !maps[2].is_identity() || !maps[3].is_identity()) return {};
  return {across_channels(p, p.x, maps[1])};
}

/// A constant that varies along one axis of a tensor like `x`.
std::string along(Patch& p, const std::string& x, size_t axis, const std::vector<float>& values) {
  Shape shape(p.shape(x).size(), 1);
  shape[axis] = std::ssize(values);
  return p.weights(x, Tensor::from_floats(shape, values));
}

bool all_ones(const std::vector<float>& values) { return std::ranges::count(values, 1.0F) == std::ssize(values); }

std::string filtered(Patch& p, const std::string& x, const TapPattern& down, const TapPattern& across) {
  const int64_t channels = p.shape(x)[1];
  const bool spreads = down.spread * across.spread > 1;
  Filter filter = Filter::blank(channels, 1, {std::ssize(down.taps), std::ssize(across.taps)}, channels);
  for_each_index(filter.weights.shape(), [&](const Shape& tap, int64_t) {
    const auto weight = [&](const TapPattern& pattern, int64_t at) {
      return spreads ? pattern.taps.rbegin()[at] : pattern.taps[at];
    };
    filter.at(tap) = weight(down, tap[2]) * weight(across, tap[3]);
  });
  filter.output = {std::ssize(down.gains), std::ssize(across.gains)};
  if (spreads) {
    filter.strides = {down.spread, across.spread};
    filter.before = {down.first + filter.kernel(0) - 1, across.first + filter.kernel(1) - 1};
    return deconvolve(p, x, filter);
  }
  filter.strides = {down.stride, across.stride};
  filter.before = {-down.first, -across.first};
  // More zeros than that are a large crop or padding, which is better done in steps.
  if (std::max({std::abs(down.first), std::abs(across.first), std::abs(filter.after(0, p.shape(x))),
                std::abs(filter.after(1, p.shape(x)))}) >= kWidestKernel) {
    refuse("it shifts too far");
  }
  return convolve(p, x, widened(filter, p.shape(x)));
}

/// A depthwise convolution or deconvolution pads with zeros, so a scale makes up for what its edges lack.
template <auto kPatternOf, bool kByAxis>
std::string by_filter(Patch& p, std::string x, Plane plane) {
  const std::optional<TapPattern> down = kPatternOf(plane[0]);
  const std::optional<TapPattern> across = kPatternOf(plane[1]);
  if (!down || !across || (kByAxis && std::ranges::any_of(plane, &AxisMap::is_identity))) refuse("it has no pattern");
  if (kByAxis) {
    const auto unchanged = [](int64_t length) {
      return TapPattern{.taps = {1}, .gains = std::vector<float>(length, 1)};
    };
    x = filtered(p, filtered(p, x, *down, unchanged(plane[1].inputs)), unchanged(plane[0].outputs()), *across);
  } else {
    x = filtered(p, x, *down, *across);
  }
  if (all_ones(down->gains) && all_ones(across->gains)) return x;
  return p.op("Mul", {x, p.op("Mul", {along(p, x, 2, down->gains), along(p, x, 3, across->gains)})});
}

/// Each axis takes its turn as the channels.
std::string by_transposes(Patch& p, std::string x, Plane plane) {
  if (plane[1].is_identity())
    return p.transpose(across_channels(p, p.transpose(x, {0, 2, 1, 3}), plane[0]), {0, 2, 1, 3});
  x = across_channels(p, p.transpose(x, {0, 3, 2, 1}), plane[1]);
  if (plane[0].is_identity()) return p.transpose(x, {0, 3, 2, 1});
  return p.transpose(across_channels(p, p.transpose(x, {0, 2, 1, 3}), plane[0]), {0, 3, 1, 2});
}

/// A map that stays near its diagonal is a sum of shifted copies, each with a weight for every position.
std::string shifted_copies(Patch& p, std::string x, size_t axis, const AxisMap& map) {
  constexpr size_t kMostShifts = 8;
  if (map.is_identity()) return x;
  const int64_t repeats = std::max<int64_t>((2 * map.outputs() + map.inputs) / (2 * map.inputs), 1);
  std::map<int64_t, std::vector<float>> masks;
  for (int64_t output = 0; output < map.outputs(); ++output) {
    for (const auto& [input, weight] : map.rows[output]) {
      masks.try_emplace((input - output / repeats) * repeats, map.outputs()).first->second[output] = weight;
      if (masks.size() > kMostShifts) refuse("it strays from the diagonal");
    }
  }
  if (masks.empty()) refuse("it reads nothing");
  Shape repeated = p.shape(x);
  repeated[axis] *= repeats;
  x = p.repeat(x, repeated);
  std::vector<std::string> terms;
  for (const auto& [shift, mask] : masks) {
    Shape amounts(8, 0);
    amounts[axis] = -shift;
    amounts[4 + axis] = map.outputs() - map.inputs * repeats + shift;
    terms.push_back(p.op("Mul", {p.pad(x, amounts), along(p, x, axis, mask)}));
  }
  return p.sum(terms);
}

std::string by_shifts(Patch& p, const std::string& x, Plane plane) {
  const bool is_one_filter = std::ranges::all_of(plane, [](const AxisMap& map) {
    const std::optional<TapPattern> pattern = sliding_pattern(map);
    return pattern && all_ones(pattern->gains);
  });
  if (is_one_filter) refuse("one convolution does it");
  return shifted_copies(p, shifted_copies(p, x, 2, plane[0]), 3, plane[1]);
}

Results by_products(Patch& p) {
  const std::vector<AxisMap> maps = axis_maps(p.call);
  std::string x = p.x;
  for (size_t axis = 0; axis < maps.size(); ++axis) {
    if (maps[axis].is_identity()) continue;
    if (axis + 2 < maps.size()) return {};
    const std::string matrix = p.weights(x, maps[axis].matrix());
    x = axis + 1 < maps.size() ? p.op("MatMul", {matrix, x}) : p.op("MatMul", {x, p.transpose(matrix, {1, 0})});
  }
  return {x};
}

std::string gathered(Patch& p, const std::string& x, size_t axis, const AxisMap& map) {
  constexpr size_t kMostTaps = 4;
  const size_t taps = std::ranges::max(map.rows, {}, &AxisMap::Row::size).size();
  if (taps == 0 || taps > kMostTaps) refuse("it has too many taps");
  std::vector<std::string> terms;
  for (size_t tap = 0; tap < taps; ++tap) {
    Shape sources(map.outputs());
    std::vector<float> weights(map.outputs());
    for (int64_t output = 0; output < map.outputs(); ++output) {
      const AxisMap::Row& row = map.rows[output];
      if (tap < row.size()) std::tie(sources[output], weights[output]) = *std::next(row.begin(), tap);
    }
    const std::string picked = p.op("Gather", {x, p.list(sources)}, {{"axis", static_cast<int64_t>(axis)}});
    terms.push_back(all_ones(weights) ? picked : p.op("Mul", {picked, along(p, x, axis, weights)}));
  }
  return p.sum(terms);
}

Results by_gathers(Patch& p) {
  const std::vector<AxisMap> maps = axis_maps(p.call);
  std::string x = p.x;
  for (size_t axis = 0; axis < maps.size(); ++axis) {
    if (!maps[axis].is_identity()) x = gathered(p, x, axis, maps[axis]);
  }
  return {x};
}

}  // namespace

std::vector<Rewrite> resampling_rewrites() {
  return {
      {"channels-as-conv",
       "A slice, gather, padding, repetition or mean of channels becomes a 1x1 convolution.",
       kSeparableOps,
       {},
       {channels_alone}},
      {"plane-as-conv",
       "A crop, strided slice, padding, broadcast or average in the plane becomes a depthwise convolution.",
       kSeparableOps,
       {},
       {on_image<by_filter<sliding_pattern, false>>, on_image<by_filter<sliding_pattern, true>>}},
      {"plane-as-deconv",
       "An enlargement by whole numbers becomes a deconvolution, with a scale that makes its edges exact.",
       {"Expand", "Resize", "Tile"},
       {},
       {on_image<by_filter<spreading_pattern, false>>, on_image<by_filter<spreading_pattern, true>>}},
      {"plane-as-matrices",
       "Any resampling of the plane becomes 1x1 convolutions between transposes.",
       kSeparableOps,
       {},
       {on_image<by_transposes>}},
      {"plane-as-shifts",
       "A Resize or a mirrored Pad becomes a weighted sum of shifted copies.",
       {"Pad", "Resize"},
       {},
       {on_image<by_shifts>}},
      {.id = "resample-for-the-parser",
       .summary = "A Resize, Pad or average that the parser refuses becomes MatMuls, or Gathers with weights.",
       .ops = {"AveragePool", "Pad", "Resize"},
       .cures = {kAnyParserRule},
       .recipes = {by_products, by_gathers},
       .domain = Domain::Reals},
  };
}

}  // namespace tandem::dla
