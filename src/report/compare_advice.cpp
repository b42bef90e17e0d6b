#include <fmt/ranges.h>

#include <algorithm>

#include "report/compare_views.h"
#include "report/next_step.h"
#include "report/phrases.h"

namespace tandem::report {
namespace {

/// `fix`, with the same samples and the flags that prepare them.
std::string cure_command(const CompareResult& result) {
  CheckResult check = result.check;
  const bool is_int8 = check.options.precision == Precision::Int8;
  check.options.calib.clear();
  return fix_command(check, is_int8) + data_flags(result.options.data);
}

std::string flags_for(const CompareResult& result, const std::vector<size_t>& layers, std::string_view precision) {
  std::vector<std::string> entries;
  for (const size_t index : layers) {
    for (const std::string& node : result.layers[index].nodes) entries.push_back(named_value(node, precision));
  }
  return "--precisionConstraints=obey --layerPrecisions=" + shell_word(fmt::to_string(fmt::join(entries, ",")));
}

Advice about_overflow(const CompareResult& result, const LayerAccuracy& layer) {
  const std::string fault = fmt::format(
      "'{}' overflows FP16: {} of its results, inputs or weights lie past 65504, and its results reach {:.3g}. {}",
      layer.name, layer.overflow, layer.range,
      layer.device == Device::Dla ? "The DLA clips them."
                                  : "On the GPU they would be infinite, which is not emulated.");
  if (!result.incurable) return {fault + " Rescale the model, which keeps its function:", cure_command(result)};
  return {fmt::format("{} It cannot be rescaled because of {}, so run the layers with such values on the GPU in FP32:",
                      fault, result.incurable->obstacle),
          flags_for(result, result.incurable->layers, "fp32")};
}

Advice about_first_bad_layer(const CompareResult& result) {
  const LayerAccuracy& layer = result.layers[*result.first_bad_layer];
  const bool is_int8 = layer.precision == Precision::Int8;
  if (layer.overflow > 0) return about_overflow(result, layer);
  constexpr double kSmallestNormalHalf = 0x1p-14;
  if (!is_int8 && layer.range < 16 * kSmallestNormalHalf) {
    return {
        fmt::format(
            "'{}' reaches only {:.3g}, where FP16 has few digits left. Rescale the model, which keeps its function:",
            layer.name, layer.range),
        cure_command(result)};
  }
  const double share = static_cast<double>(layer.saturation) / static_cast<double>(std::max<int64_t>(layer.values, 1));
  const bool is_too_wide = layer.scale && range_of(*layer.scale) > 4 * layer.range;
  constexpr double kHarmfulShare = 0.005;
  if (is_int8 && (share > kHarmfulShare || is_too_wide)) {
    const std::string fault =
        is_too_wide ? fmt::format("reaches only {:.3g} of its range of {:.3g}", layer.range, range_of(*layer.scale))
                    : fmt::format("saturates in {} of its values", percent(std::min(share, 1.0)));
    return {fmt::format(
        "'{}' {}. Calibrate on samples like these and with the same preprocessing. If the cache was, the layer shares "
        "its scale with a far larger tensor, or needs --method minmax.",
        layer.name, fault)};
  }
  return {
      fmt::format("'{}' is where accuracy goes. In dB, what it inherits is {}, its own rounding {}, and its result {}.",
                  layer.name, decibels(layer.inherited_sqnr_db), decibels(layer.own_sqnr_db), decibels(layer.sqnr_db))};
}

Advice about_search(const CompareResult& result) {
  const MixedPrecision& mixed = *result.mixed;
  const double goal = result.options.min_cosine;
  if (mixed.cosine < goal) {
    return {fmt::format(
        "Even with every layer in FP16 the cosine is {:.6f}, short of {}. Compare with --precision fp16 to see why.",
        mixed.cosine, goal)};
  }
  const size_t in_int8 = std::ranges::count(result.layers, Precision::Int8, &LayerAccuracy::precision);
  std::string text = fmt::format("With {} of the {} in FP16, the emulated cosine is {:.6f}.", mixed.layers.size(),
                                 counted(in_int8, "INT8 layer"), mixed.cosine);
  // Source: samples/common/sampleOptions.cpp of NVIDIA/TensorRT.
  const CheckedTarget& target = result.check.target;
  const bool has_flag = std::pair(target.trt_major, target.trt_minor) >= std::pair(8, 4);
  text += has_flag ? " Add to trtexec or `tandem exec`:"
                   : " This trtexec lacks the flags, so call setPrecision on these layers. `tandem exec` takes them:";
  return {text, precision_flags(result)};
}

}  // namespace

std::string precision_flags(const CompareResult& result) {
  if (!result.mixed || result.mixed->cosine < result.options.min_cosine) return "";
  return flags_for(result, result.mixed->layers, "fp16");
}

std::vector<Advice> advice_for(const CompareResult& result) {
  std::vector<Advice> advice;
  const CheckResult& check = result.check;
  if (result.first_bad_layer) advice.push_back(about_first_bad_layer(result));
  if (check.cache && !check.cache->missing.empty() && check.options.precision == Precision::Int8) {
    advice.push_back(
        {fmt::format("The cache lacks {}, first that of '{}'. Those layers ran in FP16, which is slow on the DLA.",
                     counted(check.cache->missing.size(), "scale"), check.cache->missing.front())});
  }
  if (!result.passed && check.options.precision == Precision::Int8) {
    advice.push_back(
        {"Equalizing the channels often wins several decibels, and costs no speed:", cure_command(result)});
  }
  if (result.mixed) advice.push_back(about_search(result));
  if (check.subgraphs.empty())
    advice.push_back(
        {"Nothing is predicted to run on the DLA, so this says nothing about it. `tandem check` tells why."});
  return advice;
}

}  // namespace tandem::report
