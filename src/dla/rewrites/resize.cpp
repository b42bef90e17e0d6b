// One resampling has many spellings in ONNX, and a target takes only some.

#include <algorithm>

#include "dla/rewrites/axis_map.h"
#include "dla/rewrites/families.h"
#include "dla/rewrites/filter.h"

namespace tandem::dla {
namespace {

struct Spelling {
  std::string mode;
  std::string coordinates;
  std::string rounding = "floor";
};

std::string resize(Patch& p, const std::string& x, const Shape& to, const Spelling& spelling, bool by_sizes) {
  std::vector<std::string> inputs{x, "", ""};
  if (by_sizes) {
    inputs.push_back(p.list(to));
  } else {
    std::vector<float> scales;
    scales.reserve(to.size());
    for (size_t axis = 0; axis < to.size(); ++axis) {
      scales.push_back(static_cast<float>(to[axis]) / static_cast<float>(p.shape(x)[axis]));
    }
    inputs.back() = p.constant(Tensor::from_floats({std::ssize(scales)}, scales));
  }
  return p.op("Resize", inputs,
              {{"coordinate_transformation_mode", spelling.coordinates},
               {"mode", spelling.mode},
               {"nearest_mode", spelling.rounding}});
}

Results respelt(Patch& p, const Spelling& spelling, bool by_sizes) {
  const Shape& from = p.call.shape(0);
  const Shape& to = p.result_shape();
  if (from.size() != to.size() || (from.size() > 2 && (from[0] != to[0] || from[1] != to[1]))) return {};
  // Whether a fractional scale reaches the size would depend on how each runtime rounds.
  if (!by_sizes && !std::ranges::equal(to, from, [](int64_t a, int64_t b) { return a * 1024 % b == 0; })) return {};
  // The parser of TensorRT 7 takes this one, but its source shows that it aligns the corners instead.
  if (p.trt < Version{8, 0} && spelling.mode == "linear" && spelling.coordinates == "asymmetric") return {};

  const std::string result = resize(p, p.x, to, spelling, by_sizes);
  const auto are_close = [](const AxisMap& a, const AxisMap& b) { return is_close(a, b); };
  if (!std::ranges::equal(axis_maps(p.last_call()), axis_maps(p.call), are_close)) return {};
  return {result};
}

std::vector<Recipe> spellings() {
  std::vector<Recipe> recipes;
  for (const bool by_sizes : {false, true}) {
    for (const Spelling& spelling : std::vector<Spelling>{{"nearest", "asymmetric"},
                                                          {"nearest", "half_pixel", "round_prefer_ceil"},
                                                          {"linear", "half_pixel"},
                                                          {"linear", "asymmetric"},
                                                          {"linear", "align_corners"}}) {
      recipes.emplace_back([=](Patch& p) { return respelt(p, spelling, by_sizes); });
    }
  }
  return recipes;
}

/// First to a part of the size, by a factor within the DLA's limits, and then the rest. A single element can overshoot.
Results repeat_in_steps(Patch& p) {
  const Shape& from = p.call.shape(0);
  const Shape& to = p.result_shape();
  const std::vector<AxisMap> maps = axis_maps(p.call);
  if (!maps[0].is_identity() || !maps[1].is_identity()) return {};

  Shape halfway = from;
  Shape whole = from;
  for (const size_t axis : {2, 3}) {
    const int64_t factor = to[axis] / from[axis];
    for (int64_t output = 0; output < to[axis]; ++output) {
      if (factor == 0 || !is_close(maps[axis].rows[output], {{output / factor, 1}})) return {};
    }
    const int64_t least = ceil_div(factor, kWidestKernel);
    int64_t rest = least;
    while (factor % rest != 0) ++rest;
    if (from[axis] == 1 && rest > 2 * least) rest = least;
    halfway[axis] *= ceil_div(factor, rest);
    whole[axis] = halfway[axis] * rest;
  }
  if (halfway == whole) return {};
  const std::string repeated = p.repeat(p.repeat(p.x, halfway), whole);
  return {p.slice(p.slice(repeated, 2, 0, to[2]), 3, 0, to[3])};
}

}  // namespace

std::vector<Rewrite> resize_rewrites() {
  const std::vector<std::string_view> enlarging{"Expand", "Resize", "Tile"};
  return {
      {.id = "resize-spelling",
       .summary = "A Resize or a broadcast becomes a Resize with other modes or with scales, where every sample stays "
                  "the same.",
       .ops = enlarging,
       .recipes = spellings(),
       .domain = Domain::Reals,
       .is_final = true},
      {"repeat-in-steps", "An enlargement by more than 32 takes two steps.", enlarging, {}, {repeat_in_steps}},
  };
}

}  // namespace tandem::dla
