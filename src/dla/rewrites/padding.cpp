// Pads, crops and joins in the plane, reduced to the small ones with zeros that a convolution can do.

#include <algorithm>

#include "dla/rewrites/families.h"
#include "dla/rewrites/filter.h"
#include "graph/ops/movement.h"
#include "graph/ops/sampling.h"

namespace tandem::dla {
namespace {

bool fills_with_zeros(const Patch& p) {
  return p.node.get_string("mode", "constant") == "constant" && (!p.call.has(2) || p.call.scalar(2) == 0);
}

/// Of a Pad of zeros, or of a Slice that takes every element.
Shape amounts_of(const Patch& p) {
  if (p.node.is("Pad")) {
    if (!fills_with_zeros(p)) refuse("it does not fill with zeros");
    return pad_amounts(p.call);
  }
  const std::vector<AxisRange> ranges = slice_ranges(p.call);
  Shape amounts(2 * ranges.size());
  for (size_t axis = 0; axis < ranges.size(); ++axis) {
    if (ranges[axis].step != 1) refuse("it skips elements");
    amounts[axis] = -ranges[axis].start;
    amounts[ranges.size() + axis] = ranges[axis].start + ranges[axis].count - p.call.shape(0)[axis];
  }
  return amounts;
}

Results in_steps(Patch& p) {
  constexpr int64_t kMostPerSide = kWidestKernel / 2 - 1;
  constexpr int64_t kMostSteps = 16;
  Shape left = amounts_of(p);
  const int64_t largest = std::max(std::ranges::max(left), -std::ranges::min(left));
  if (largest <= kMostPerSide || largest > kMostSteps * kMostPerSide) return {};
  std::string x = p.x;
  while (left != Shape(left.size(), 0)) {
    Shape step = left;
    for (size_t side = 0; side < left.size(); ++side) {
      left[side] -= step[side] = std::clamp(left[side], -kMostPerSide, kMostPerSide);
    }
    x = p.pad(x, step);
  }
  return {x};
}

Results crop_apart(Patch& p) {
  Shape amounts = pad_amounts(p.call);
  if (std::ranges::min(amounts) >= 0) return {};
  const size_t rank = p.call.rank(0);
  std::string x = p.x;
  for (size_t axis = 0; axis < rank; ++axis) {
    const int64_t start = std::max<int64_t>(-amounts[axis], 0);
    const int64_t count = p.shape(x)[axis] - start + std::min<int64_t>(amounts[rank + axis], 0);
    if (count < 1) return {};
    x = p.slice(x, axis, start, count);
  }
  for (int64_t& amount : amounts) amount = std::max<int64_t>(amount, 0);
  if (std::ranges::max(amounts) == 0) return {x};
  return {p.op("Pad", {x, p.list(amounts), p.call.has(2) ? p.node.inputs[2] : ""}, p.node.attributes)};
}

/// Pads with zeros, and adds a frame that holds the value.
Results fill_apart(Patch& p) {
  if (p.node.get_string("mode", "constant") != "constant" || fills_with_zeros(p)) return {};
  const Shape amounts = pad_amounts(p.call);
  Shape inside = p.call.shape(0);
  for (size_t axis = 0; axis < inside.size(); ++axis) {
    if (amounts[axis] == 0 && amounts[inside.size() + axis] == 0) inside[axis] = 1;
  }
  const std::string frame = p.op("Pad", {p.expand(p.number(p.x, 0), inside), p.list(amounts), p.node.inputs[2]});
  return {p.sum({p.pad(p.x, amounts), frame})};
}

Results join_as_channels(Patch& p) {
  const size_t axis = p.call.axis(0);
  if (axis < 2) return {};
  std::vector<size_t> swap{0, 1, 2, 3};
  std::swap(swap[1], swap[axis]);
  std::vector<std::string> parts = p.node.inputs;
  for (std::string& part : parts) part = p.transpose(part, swap);
  return {p.transpose(p.op("Concat", parts, {{"axis", int64_t{1}}}), swap)};
}

Results join_as_sum(Patch& p) {
  constexpr size_t kMostParts = 4;
  const size_t axis = p.call.axis(0);
  if (axis < 2 || p.node.inputs.size() > kMostParts) return {};
  std::vector<std::string> terms;
  Shape amounts(8, 0);
  amounts[4 + axis] = p.result_shape()[axis];
  for (const std::string& part : p.node.inputs) {
    amounts[4 + axis] -= p.shape(part)[axis];
    terms.push_back(p.pad(part, amounts));
    amounts[axis] += p.shape(part)[axis];
  }
  return {p.sum(terms)};
}

}  // namespace

std::vector<Rewrite> padding_rewrites() {
  return {
      {"pad-in-steps", "A large padding or crop takes several steps.", {"Pad", "Slice"}, {}, {in_steps}},
      {"pad-crop-apart", "The negative amounts of a Pad become Slices.", {"Pad"}, {}, {crop_apart}, Domain::Anything},
      {"pad-fill-apart",
       "A Pad with a value pads with zeros and adds a frame.",
       {"Pad"},
       {},
       {fill_apart},
       Domain::Reals},
      {"concat-in-plane",
       "A Concat along the height or width joins channels between transposes, or adds its padded parts.",
       {"Concat"},
       {"concat-axis"},
       {join_as_channels, join_as_sum}},
  };
}

}  // namespace tandem::dla
