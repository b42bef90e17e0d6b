#include <fmt/ranges.h>

#include <cmath>

#include "dla/rules/families.h"
#include "dla/rules/limits.h"
#include "dla/rules/sources.h"

namespace tandem::dla {
namespace {

constexpr Version kFirstWithResize{8, 2};
constexpr Version kMoreModes{8, 4};
constexpr Range kNearestFactor{1, 32};
constexpr Range kLinearFactor{1, 4};

Violation is_given_by_scales(const Layer& layer, const Build& /*build*/) {
  if (!layer.resampling.scales.empty()) return {};
  return fmt::format(
      "it goes from {} to {} by sizes or by computed scales, and the DLA needs scales that the file stores",
      dimensions(layer.inputs.front().shape()), dimensions(layer.outputs.front().shape()));
}

Violation scales_fit(const Layer& layer, const Build& /*build*/) {
  const std::vector<float>& scales = layer.resampling.scales;
  if (scales.size() != kNativeRank) return {};
  const Range range = layer.resampling.mode == "nearest" ? kNearestFactor : kLinearFactor;
  const auto fits = [&](float scale) {
    return scale == std::floor(scale) && static_cast<float>(range.least) <= scale &&
           scale <= static_cast<float>(range.most);
  };
  if (scales[0] == 1 && scales[1] == 1 && fits(scales[2]) && fits(scales[3])) return {};
  return fmt::format("the scales are {}, and in {} mode the DLA takes 1, 1 and two whole numbers of {}",
                     fmt::join(scales, ", "), layer.resampling.mode, range);
}

bool repeats_pixels(const Resampling& how) {
  return how.mode == "nearest" && how.coordinates == "asymmetric" && how.rounding == "floor";
}

std::string describe_mode(const Resampling& how) {
  const std::string rounding = how.mode == "nearest" ? " and " + how.rounding : "";
  return fmt::format("the mode is {} with {}{}", how.mode, how.coordinates, rounding);
}

Violation mode_is_the_first(const Layer& layer, const Build& build) {
  if (repeats_pixels(layer.resampling)) return {};
  return fmt::format("{}, and with TensorRT {} the DLA has only nearest with asymmetric and floor",
                     describe_mode(layer.resampling), to_string(build.target.trt));
}

Violation mode_exists(const Layer& layer, const Build& /*build*/) {
  const Resampling& how = layer.resampling;
  // pytorch_half_pixel is half_pixel with another choice for a result of one pixel, which only linear mode allows.
  const bool is_linear =
      how.mode == "linear" && (how.coordinates == "half_pixel" || how.coordinates == "pytorch_half_pixel");
  const bool is_centred =
      how.mode == "nearest" && how.coordinates == "half_pixel" && how.rounding.starts_with("round_");
  if (repeats_pixels(how) || is_linear || is_centred) return {};
  return describe_mode(how) +
         ", and the DLA has nearest with asymmetric and floor, and nearest (rounded) or linear with half_pixel";
}

}  // namespace

std::vector<Rule> resize_rules() {
  constexpr LayerKind kKind = LayerKind::Resize;
  constexpr std::string_view kOtherMode = "Use a mode that the DLA has, or a deconvolution with the same weights.";
  return {
      arrival_rule({.id = "resize-release",
                    .kind = kKind,
                    .ops = {"Resize"},
                    .first = kFirstWithResize,
                    .remedy = "Upgrade JetPack, or enlarge with a deconvolution whose stride equals its kernel.",
                    .sources = {sources::kHeader80, sources::kHeader82}}),
      {.id = "resize-by-scales",
       .kinds = {kKind},
       .requirement = "The file stores the scales. The node has no sizes.",
       .remedy = "Export it with a scale factor instead of a size, and fold the model's constants.",
       .scope = {.since = kFirstWithResize},
       .sources = {sources::kHeader82, sources::kHeader103},
       .check = is_given_by_scales},
      {.id = "resize-scales",
       .kinds = {kKind},
       .requirement = fmt::format("The scales are 1, 1 and two whole numbers: {} for nearest, {} for linear.",
                                  kNearestFactor, kLinearFactor),
       .remedy = "Enlarge by whole factors, in several steps if need be. Shrink with a pool.",
       .scope = {.since = kFirstWithResize},
       .sources = {sources::kHeader82, sources::kHeader103},
       .check = scales_fit},
      {.id = "resize-nearest-only",
       .kinds = {kKind},
       .requirement = "The mode is nearest with `asymmetric` and `floor`.",
       .remedy = kOtherMode,
       .scope = {.since = kFirstWithResize, .before = kMoreModes},
       .sources = {sources::kHeader82},
       .check = mode_is_the_first},
      {.id = "resize-mode",
       .kinds = {kKind},
       .requirement = "The mode is nearest with `asymmetric` and `floor`; nearest with `half_pixel` and either "
                      "`round_prefer_*`; or linear with `half_pixel` or `pytorch_half_pixel`.",
       .remedy = kOtherMode,
       .scope = {.since = kMoreModes},
       .sources = {sources::kHeader84, sources::kHeader103},
       .check = mode_exists},
  };
}

}  // namespace tandem::dla
