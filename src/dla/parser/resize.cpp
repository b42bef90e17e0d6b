#include "dla/parser/limit.h"
#include "dla/parser/sources.h"

namespace tandem::dla::parser {
namespace {

constexpr size_t kScales = 2;
constexpr size_t kSizes = 3;
constexpr std::string_view kCoordinates = "coordinate_transformation_mode";

std::string mode_of(const Reading& r) { return r.text("mode", "nearest"); }
std::string coordinates_of(const Reading& r) { return r.text(kCoordinates, "half_pixel"); }
std::string rounding_of(const Reading& r) { return r.text("nearest_mode", "round_prefer_floor"); }

Finding unless_among(std::string_view attribute, const std::string& value, const Names& taken, std::string_view when) {
  if (is_one_of(value, taken)) return {};
  return Fault{std::string(attribute), fmt::format("'{}' is '{}'", attribute, value),
               fmt::format("takes only '{}'{}", fmt::join(taken, "', '"), when)};
}

Finding cubic(const Reading& r) {
  return mode_of(r) == "cubic" ? unless_among("mode", "cubic", {"nearest", "linear"}, "") : Finding();
}

Finding early_rounding(const Reading& r) {
  // Before opset 11 the file has no such attribute; tandem's importer made it up.
  if (r.model.opset < 11 || mode_of(r) != "nearest") return {};
  return unless_among("nearest_mode", rounding_of(r), {"floor"}, "");
}

Finding early_coordinates(const Reading& r) {
  const std::string mode = mode_of(r);
  if (r.model.opset < 11 || mode == "cubic") return {};
  const bool by_sizes = r.node.has_input(kSizes);
  Names taken = mode == "nearest" ? Names{"asymmetric"} : Names{"half_pixel", "pytorch_half_pixel"};
  if (by_sizes) taken.emplace_back("align_corners");
  if (!by_sizes && mode != "nearest") taken.emplace_back("asymmetric");
  return unless_among(kCoordinates, coordinates_of(r), taken,
                      fmt::format(" for a {} Resize with '{}'", mode, by_sizes ? "sizes" : "scales"));
}

Finding coordinates(const Reading& r) {
  return unless_among(kCoordinates, coordinates_of(r),
                      {"half_pixel", "pytorch_half_pixel", "tf_half_pixel_for_nn", "asymmetric", "align_corners"}, "");
}

Finding tensorflow_rounding(const Reading& r) {
  if (coordinates_of(r) != "tf_half_pixel_for_nn") return {};
  return unless_among("nearest_mode", rounding_of(r), {"round_prefer_floor"}, " with 'tf_half_pixel_for_nn'");
}

Finding interpolated_axes(const Reading& r) {
  const Tensor* given = r.weights(kScales);
  if (given == nullptr || mode_of(r) == "nearest" || r.node.has_input(kSizes) || r.node.has("axes")) return {};
  const std::vector<float> scales = given->to_floats();
  const size_t innermost = mode_of(r) == "cubic" ? 2 : 3;
  for (size_t axis = 0; axis + innermost < scales.size(); ++axis) {
    if (scales[axis] == 1) continue;
    return Fault{"scales", fmt::format("'scales' is [{}]", fmt::join(scales, ", ")),
                 fmt::format("takes a {} Resize only along the last {} axes", mode_of(r), innermost)};
  }
  return {};
}

Finding listed_axes(const Reading& r) {
  const auto axes = r.attribute<Shape>("axes");
  if (axes.empty() || axes.size() >= r.rank().value_or(0)) return {};
  return Fault{"axes", fmt::format("'axes' is [{}]", fmt::join(axes, ", ")),
               fmt::format("takes only a scale or size for each of the {} axes", *r.rank())};
}

}  // namespace

std::vector<Limit> resize_limits() {
  std::vector<Limit> limits{
      {.id = "parser-resize-cubic",
       .requirement = "A Resize is not cubic.",
       .scope = {.before = Version{8, 5}},
       .sources = {kParser84},
       .check = cubic},
      {.id = "parser-resize-rounding",
       .requirement = "A nearest Resize rounds by `floor`.",
       .scope = {.before = Version{8, 0}},
       .sources = {kParser71},
       .check = early_rounding},
      {.id = "parser-resize-mode-pairing",
       .requirement = "A nearest Resize has `asymmetric` coordinates, and a linear one `half_pixel` or "
                      "`pytorch_half_pixel`. With sizes, either may have `align_corners`; with scales, a linear one "
                      "may have `asymmetric`.",
       .scope = {.before = Version{8, 0}},
       .sources = {kParser71},
       .check = early_coordinates},
      {.id = "parser-resize-coordinates",
       .requirement = "A Resize's coordinates are not `tf_crop_and_resize` or `half_pixel_symmetric`.",
       .scope = {.since = Version{8, 0}},
       .sources = {kParser80, kCheckers},
       .check = coordinates},
      {.id = "parser-resize-tf-rounding",
       .requirement = "A Resize with `tf_half_pixel_for_nn` coordinates rounds by `round_prefer_floor`.",
       .scope = {.since = Version{8, 0}},
       .sources = {kParser80, kCheckers},
       .check = tensorflow_rounding},
      {.id = "parser-resize-scales",
       .requirement = "A linear Resize scales only the last 3 axes, and a cubic one only the last 2.",
       .sources = {kParser71, kParser101},
       .check = interpolated_axes},
      {.id = "parser-resize-axes",
       .requirement = "A Resize has a scale or size for every axis, not for a list of `axes`.",
       .scope = {.before = Version{10, 0}},
       .sources = {kParser86},
       .check = listed_axes},
  };
  for (Limit& limit : limits) limit.ops = {"Resize"};
  return limits;
}

}  // namespace tandem::dla::parser
