#include "report/compare_views.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "report/check_views.h"
#include "report/json.h"
#include "report/phrases.h"
#include "report/words.h"

namespace tandem::report {
namespace {

constexpr size_t kRowsShown = 8;

std::string verdict(const CompareResult& result, Ink ink) {
  std::string text = fmt::format("Emulated, against FP32: {}\n", outcome_of(result, ink));
  if (result.first_bad_layer)
    text +=
        fmt::format("First bad layer: {}\n", ink(printable(result.layers[*result.first_bad_layer].name), Tone::Bad));
  return text;
}

std::string output_table(const CompareResult& result, bool is_verbose) {
  std::vector<OutputAccuracy> outputs = result.outputs;
  if (!is_verbose && outputs.size() > kRowsShown) {
    std::ranges::stable_sort(outputs, {}, &OutputAccuracy::cosine);
    outputs.resize(kRowsShown);
  }
  Table table({{"Cosine", kRight}, {"SNR, dB", kRight}, {"Largest error", kRight}, {"Output"}});
  for (const OutputAccuracy& output : outputs) table.add(cells_of(output));
  const size_t others = result.outputs.size() - outputs.size();
  return '\n' + table.str() + (others > 0 ? fmt::format("  and {} better ones\n", others) : "");
}

/// The first bad layer and those with the largest error of their own, in running order.
std::vector<size_t> layers_to_show(const CompareResult& result, bool is_verbose) {
  std::vector<size_t> indices(result.layers.size());
  std::iota(indices.begin(), indices.end(), 0);
  if (is_verbose || indices.size() <= kRowsShown) return indices;
  std::ranges::stable_sort(indices, {}, [&](size_t index) {
    return std::pair(index != result.first_bad_layer, result.layers[index].own_sqnr_db);
  });
  indices.resize(kRowsShown);
  std::ranges::sort(indices);
  return indices;
}

std::string layer_table(const CompareResult& result, bool is_verbose, Ink ink) {
  Table table({{"On"},
               {"Total", kRight},
               {"Own", kRight},
               {"Inherited", kRight},
               {"Overflow", kRight},
               {"Saturated", kRight},
               {"Layer"}});
  const std::vector<size_t> shown = layers_to_show(result, is_verbose);
  for (const size_t index : shown) {
    const LayerAccuracy& layer = result.layers[index];
    table.add({fmt::format("{} {}", word_for(layer.device), word_for(layer.precision)), decibels(layer.sqnr_db),
               decibels(layer.own_sqnr_db), decibels(layer.inherited_sqnr_db), fmt::to_string(layer.overflow),
               fmt::to_string(layer.saturation),
               is_verbose && !layer.nodes.empty() ? fmt::to_string(fmt::join(layer.nodes, " + "))
                                                  : shortened(printable(layer.name), kLongestLayerName)});
  }
  const std::string which =
      shown.size() < result.layers.size() ? fmt::format("The worst of {} layers", result.layers.size()) : "Layers";
  return section(which + ", with their signal to noise in dB:", table.str(), ink);
}

Json json_of(const OutputAccuracy& output) {
  return {{"name", output.name},
          {"cosine", output.cosine},
          {"max_abs_error", output.max_abs_error},
          {"sqnr_db", output.sqnr_db}};
}

Json json_of(const LayerAccuracy& layer) {
  return {{"name", layer.name},
          {"op", layer.op},
          {"nodes", layer.nodes},
          {"device", word_for(layer.device)},
          {"precision", word_for(layer.precision)},
          {"cosine", layer.cosine},
          {"sqnr_db", layer.sqnr_db},
          {"own_sqnr_db", layer.own_sqnr_db},
          {"inherited_sqnr_db", layer.inherited_sqnr_db},
          {"range", layer.range},
          {"scale", or_null(layer.scale)},
          {"values", layer.values},
          {"overflow", layer.overflow},
          {"saturation", layer.saturation}};
}

Json json_of(const Advice& advice) { return advice.command.empty() ? advice.text : advice.text + ' ' + advice.command; }

Json search_json(const CompareResult& result) {
  if (!result.mixed) return {};
  std::vector<std::string> names;
  names.reserve(result.mixed->layers.size());
  for (const size_t index : result.mixed->layers) names.push_back(result.layers[index].name);
  return {{"fp16_layers", names},
          {"cosine", result.mixed->cosine},
          {"reached", result.mixed->cosine >= result.options.min_cosine},
          {"trtexec_flags", or_null(precision_flags(result))}};
}

}  // namespace

std::string decibels(double ratio) { return ratio >= kExactDb ? "exact" : fmt::format("{:.1f}", ratio); }

std::string outcome_of(const CompareResult& result, Ink ink) {
  const std::string goal =
      fmt::format("a cosine of {} on {}", result.options.min_cosine, counted(result.samples, "sample"));
  return result.passed ? fmt::format("{} reaches {}", ink("every output", Tone::Good), goal)
                       : fmt::format("{} {}", ink("an output falls short of", Tone::Bad), goal);
}

std::vector<std::string> cells_of(const OutputAccuracy& output) {
  return {fmt::format("{:.6f}", output.cosine), decibels(output.sqnr_db), fmt::format("{:.3g}", output.max_abs_error),
          output.name};
}

std::string compare_text(const CompareResult& result, bool is_verbose, Ink ink) {
  std::string text = title_line(result.check) + verdict(result, ink) + output_table(result, is_verbose) +
                     layer_table(result, is_verbose, ink);
  if (!result.notes.empty()) text += '\n';
  text += paragraphs(result.notes);
  std::string advice;
  for (const auto& [sentence, command] : advice_for(result)) {
    advice += wrapped(printable(sentence), "  ");
    if (!command.empty()) advice += ink(fmt::format("    {}\n", printable(command)), Tone::Advice);
  }
  return advice.empty() ? text : text + section("Advice:", advice, ink);
}

std::string compare_json(const CompareResult& result) {
  const std::optional<size_t> bad = result.first_bad_layer;
  return serialized({{"schema", 1},
                     {"model", result.check.model.path.string()},
                     {"precision", word_for(result.check.options.precision)},
                     {"emulated", true},
                     {"samples", result.samples},
                     {"min_cosine", result.options.min_cosine},
                     {"passed", result.passed},
                     {"outputs", list_of(result.outputs, json_of)},
                     {"first_bad_layer", bad ? Json(result.layers[*bad].name) : Json()},
                     {"mixed_precision", search_json(result)},
                     {"advice", list_of(advice_for(result), json_of)},
                     {"notes", result.notes},
                     {"layers", list_of(result.layers, json_of)}});
}

}  // namespace tandem::report
