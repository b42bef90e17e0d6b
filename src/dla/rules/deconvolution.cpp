#include <fmt/ranges.h>

#include "dla/rules/families.h"
#include "dla/rules/limits.h"
#include "dla/rules/sources.h"

namespace tandem::dla {
namespace {

constexpr LayerKind kDeconvolution = LayerKind::Deconvolution;
constexpr Range kSide{1, 32};
constexpr std::array<int64_t, 3> kStripLengths = {64, 96, 128};
constexpr Range kDisabledSquare{23, 32};
constexpr std::string_view kTwoSteps = "Enlarge in two smaller steps.";

bool is_strip(const Shape& sides) {
  const auto [shortest, longest] = std::ranges::minmax(sides);
  return (shortest == 1 || sides.size() == 1) && std::ranges::find(kStripLengths, longest) != kStripLengths.end();
}

Rule sides_rule(std::string_view id, std::string_view noun, Shape Window::* part) {
  const std::string allowed =
      fmt::format("{} along each axis, or 1 by one of {}", kSide, fmt::join(kStripLengths, ", "));
  return {.id = id,
          .kinds = {kDeconvolution},
          .requirement = fmt::format("The {} is {}.", noun, allowed),
          .remedy = kTwoSteps,
          .sources = {sources::kHeader103},
          .check = [=](const Layer& layer, const Build&) -> Violation {
            const Shape& sides = layer.window.*part;
            if (!is_static(sides) || kSide.contains_all(sides) || is_strip(sides)) return {};
            return fmt::format("the {} is {}, and the DLA takes {}", noun, dimensions(sides), allowed);
          }};
}

Violation avoids_large_squares(const Layer& layer, const Build& /*build*/) {
  const auto is_disabled = [](const Shape& sides) {
    return sides.size() == 2 && sides[0] == sides[1] && kDisabledSquare.contains(sides[0]);
  };
  if (!is_disabled(layer.window.kernel) && !is_disabled(layer.window.strides)) return {};
  return fmt::format("the kernel is {} and the stride {}, and TensorRT keeps squares of {} off the DLA",
                     dimensions(layer.window.kernel), dimensions(layer.window.strides), kDisabledSquare);
}

Violation has_one_group(const Layer& layer, const Build& /*build*/) {
  if (layer.groups == 1) return {};
  return fmt::format("there are {} groups, and the DLA takes 1", layer.groups);
}

Violation stride_equals_kernel(const Layer& layer, const Build& build) {
  if (layer.window.strides == layer.window.kernel) return {};
  return fmt::format("the stride is {}, and TensorRT {} needs it to equal the kernel's {}",
                     dimensions(layer.window.strides), to_string(build.target.trt), dimensions(layer.window.kernel));
}

}  // namespace

std::vector<Rule> deconvolution_rules() {
  return {
      two_dimensions_rule("deconv-2d", kDeconvolution),
      sides_rule("deconv-kernel", "kernel", &Window::kernel),
      sides_rule("deconv-stride", "stride", &Window::strides),
      {.id = "deconv-large-square",
       .kinds = {kDeconvolution},
       .requirement = fmt::format("Neither the kernel nor the stride is a square with sides of {}.", kDisabledSquare),
       .remedy = kTwoSteps,
       .sources = {sources::kOlderGuide},
       .check = avoids_large_squares},
      window_rule("deconv-dilation", kDeconvolution, "dilation", &Window::dilations, {1, 1},
                  "Write the kernel out in full, with zeros between its taps."),
      padding_rule("deconv-padding", kDeconvolution, {0, 0},
                   "Leave the padding out, and crop the result with a Slice or a convolution."),
      {.id = "deconv-groups",
       .kinds = {kDeconvolution},
       .requirement = "There is one group.",
       .remedy = "Use one group, with zeros for the weights between the groups.",
       .sources = {sources::kGuide, sources::kHeader103},
       .check = has_one_group},
      {.id = "deconv-stride-equals-kernel",
       .kinds = {kDeconvolution},
       .requirement = "The stride equals the kernel.",
       .remedy = "Upgrade JetPack, or use a Resize and a convolution.",
       .scope = {.since = Version{8, 2}, .before = Version{8, 4}},
       .sources = {sources::kHeader82},
       .check = stride_equals_kernel},
  };
}

}  // namespace tandem::dla
