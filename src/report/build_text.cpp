#include "report/build_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "report/phrases.h"
#include "report/words.h"

namespace tandem::report {
namespace {

constexpr size_t kLongestQuote = 190;

std::string quoted(const LogLine& line, bool is_verbose) {
  const std::string text = printable(line.text);
  return fmt::format("line {}: {}", line.number, is_verbose ? text : shortened(text, kLongestQuote));
}

std::string outcome_words(Outcome outcome, Ink ink) {
  if (outcome == Outcome::Unknown) return ink("unknown", Tone::Doubtful) + " (the log does not say how it ended)";
  return ink(word_for(outcome), outcome == Outcome::Passed ? Tone::Good : Tone::Bad);
}

std::string placement_text(const LoggedBuild& build) {
  std::string words = placement_words(build);
  if (words.empty() && build.setup.asks_for_dla == false) words = "the GPU; the DLA was not asked for";
  if (words.empty() && build.outcome == Outcome::Passed && build.is_for_dla())
    words = "not in the log; build with --verbose to see it";
  if (words.empty() && !build.layers.empty())
    words = "not told by these names; build with --profilingVerbosity=detailed";
  return words.empty() ? "" : fmt::format("Placement: {}\n", words);
}

std::string figure(const std::optional<double>& value, std::string_view before, std::string_view after) {
  return value ? fmt::format("{}{:.4g}{}", before, *value, after) : "";
}

std::string timing_text(const LoggedBuild& build, bool is_verbose) {
  constexpr size_t kSlowestShown = 3;
  const LoggedTiming& timing = build.timing;
  const std::string words =
      joined({figure(timing.compute_ms, "", " ms to compute"), figure(timing.latency_ms, "", " ms with the copies"),
              figure(timing.per_second, "", " runs a second"), figure(timing.build_seconds, "built in ", " s")});
  std::string text = words.empty() ? "" : fmt::format("Timing: {}\n", words);
  if (build.profile.empty()) return text;

  std::vector<const LoggedLayer*> layers(build.profile.size());
  std::ranges::transform(build.profile, layers.begin(), [](const LoggedLayer& layer) { return &layer; });
  std::ranges::stable_sort(layers, std::greater(), &LoggedLayer::ms);
  Table table({{"ms", kRight}, {"Device"}, {"Slowest layers"}});
  for (const LoggedLayer* layer : layers | std::views::take(is_verbose ? layers.size() : kSlowestShown)) {
    table.add({fmt::format("{:.3f}", layer->ms.value_or(0)),
               std::string(layer->device ? word_for(*layer->device) : "?"),
               is_verbose ? layer->name : shortened(layer->name, 2 * kLongestLayerName)});
  }
  return text + table.str();
}

/// The first one, and "..." for any others.
std::string fallen_layers(const LoggedBuild& build) {
  auto fallen =
      build.refused | std::views::filter([](const RefusedLayer& layer) { return layer.is_harmless == false; });
  if (fallen.empty()) return "...";
  return shortened(printable(fallen.front().name), kLongestLayerName) +
         (std::ranges::distance(fallen) > 1 ? ", ..." : "");
}

std::string warning_text(const LoggedBuild& build, const WarningGroup& group, bool is_verbose, Ink ink) {
  constexpr std::string_view kIndent = "                  ";
  std::string words = group.meaning;
  if (group.id == "fallback") words.replace(words.size() - 1, 1, ": " + fallen_layers(build));
  if (is_verbose || group.id == "unknown-warning")
    words = (is_verbose ? words + " See " : "") + quoted(group.first, is_verbose);
  std::string verdict = ink("unclear ", Tone::Doubtful);
  if (group.is_harmless) verdict = *group.is_harmless ? ink("harmless", Tone::Good) : ink("matters ", Tone::Bad);
  return fmt::format("{:>7} {}  {}", group.count, verdict, wrapped(words, kIndent).substr(kIndent.size()));
}

/// Unless `is_verbose`, the first few, the largest, and the fallbacks that only seem to be.
std::string warnings_text(const LoggedBuild& build, bool is_verbose, Ink ink) {
  constexpr size_t kGroupsShown = 2;
  if (build.warnings.empty()) return "";
  const WarningGroup* largest = &*std::ranges::max_element(build.warnings, {}, &WarningGroup::count);
  std::string rows;
  size_t shown = 0;
  size_t total = 0;
  size_t harmless = 0;
  size_t left_out = 0;
  for (const WarningGroup& group : build.warnings) {
    total += group.count;
    if (group.is_harmless == true) harmless += group.count;
    const bool is_minor = shown >= kGroupsShown && &group != largest && group.id != "harmless-fallback";
    if (is_verbose || (!is_minor && group.id != "fallback-detail")) {
      rows += warning_text(build, group, is_verbose, ink);
      ++shown;
    } else {
      left_out += group.count;
    }
  }
  const std::string rest = left_out == 0 ? "" : fmt::format("{:>7} more, which --verbose shows\n", left_out);
  return fmt::format("Warnings: {}, {} harmless\n{}{}", total, harmless == total ? "all" : fmt::to_string(harmless),
                     rows, rest);
}

std::string cause_text(const Cause& cause, std::string_view title, bool is_verbose, Ink ink) {
  const std::string message = printable(cause.message);
  const bool is_quoted = cause.line && cause.id != "unknown-error";
  const std::string place = cause.line && !is_quoted ? fmt::format(" (line {})", cause.line->number) : "";
  return fmt::format("{}: {}{}\n{}{}{}{}", title, ink(cause.id, Tone::Strong), place,
                     is_quoted ? fmt::format("  > {}\n", quoted(*cause.line, is_verbose)) : "",
                     wrapped(is_verbose || !is_quoted ? message : shortened(message, kLongestMessage), "  "),
                     ink(wrapped(cause.remedy, "  "), Tone::Advice),
                     cause.command.empty() ? "" : fmt::format("    {}\n", printable(cause.command)));
}

std::string causes_text(const LoggedBuild& build, bool is_verbose, Ink ink) {
  std::string text;
  std::vector<std::string> others;
  for (const Cause& cause : build.causes) {
    const bool is_first = &cause == &build.causes.front();
    const bool adds_reason = cause.is_fatal && cause.id != "parser-refusal" && cause.id != "unexplained-failure";
    if (is_first || is_verbose || (adds_reason && &cause == &build.causes[1])) {
      text += cause_text(cause, is_first ? "Root cause" : "Also", is_verbose, ink);
    } else {
      others.push_back(cause.id);
    }
  }
  return others.empty() ? text : text + wrapped("Also, as --verbose explains: " + joined(others));
}

/// Those that no cause has quoted. Behind a fatal cause, they are its effects.
std::string errors_text(const LoggedBuild& build, bool is_verbose) {
  constexpr size_t kShown = 2;
  const auto is_explained = [](const Cause& cause) { return cause.is_fatal && cause.id != "unexplained-failure"; };
  if (!is_verbose && std::ranges::any_of(build.causes, is_explained)) return "";
  std::string text;
  size_t shown = 0;
  for (const LogLine& error : build.errors) {
    const auto quotes_it = [&](const Cause& cause) { return cause.line && cause.line->number == error.number; };
    if (is_verbose || (std::ranges::none_of(build.causes, quotes_it) && shown++ < kShown))
      text += fmt::format("  > {}\n", quoted(error, is_verbose));
  }
  return text.empty() ? "" : fmt::format("Errors: {}\n{}", build.error_count, text);
}

std::string layer_tables(const LoggedBuild& build, Ink ink) {
  Table layers({{"Device"}, {"Layer"}});
  for (const LoggedLayer& layer : build.layers)
    layers.add({std::string(layer.device ? word_for(*layer.device) : "?"), layer.name});
  Table refused({{"Harmless"}, {"Layer"}, {"TensorRT's reason"}});
  for (const RefusedLayer& layer : build.refused) {
    const std::string_view verdict = layer.is_harmless == true ? "yes" : "no";
    refused.add({std::string(layer.is_harmless ? verdict : "?"), layer.name, layer.reason});
  }
  return (build.layers.empty() ? "" : section("Layers:", layers.str(), ink)) +
         (build.refused.empty() ? "" : section("Kept off the DLA:", refused.str(), ink));
}

}  // namespace

std::string placement_words(const LoggedBuild& build) {
  std::string dla = build.dla_subgraphs ? counted(*build.dla_subgraphs, "DLA subgraph") : "";
  if (build.dla_subgraphs == 0U) dla = "nothing on the DLA";
  const auto listed = std::ranges::count(build.layers, Device::Dla, &LoggedLayer::device);
  if (!build.dla_subgraphs && listed > 0) dla = counted(listed, "layer") + " on the DLA";
  std::string gpu = build.gpu_layers ? counted(*build.gpu_layers, "layer") + " on the GPU" : "";
  if (build.gpu_layers == 0U) gpu = "nothing on the GPU";
  return joined({dla, gpu});
}

std::string build_text(const LoggedBuild& build, bool is_verbose, Ink ink) {
  std::string text = fmt::format("Outcome: {}\n", outcome_words(build.outcome, ink)) + placement_text(build) +
                     timing_text(build, is_verbose) + warnings_text(build, is_verbose, ink) +
                     causes_text(build, is_verbose, ink) + errors_text(build, is_verbose);
  text += paragraphs(build.notes);
  return text + agreement_text(build, is_verbose, ink) + (is_verbose ? layer_tables(build, ink) : "");
}

}  // namespace tandem::report
