#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "report/build_text.h"
#include "report/check_views.h"
#include "report/estimate_text.h"
#include "report/phrases.h"
#include "report/words.h"

namespace tandem::report {
namespace {

constexpr size_t kFindingsShown = 5;

/// The nodes that are on the GPU for one reason.
struct Group {
  std::string reason;
  std::vector<std::string> nodes;
};

std::string prediction_line(const CheckResult& predicted) {
  const std::string placement =
      predicted.verdict == Verdict::Rejected
          ? "the parser refuses the model"
          : fmt::format("{}, {} on the GPU", counted(predicted.subgraphs.size(), "DLA subgraph"),
                        counted(predicted.gpu_layers, "layer"));
  return fmt::format("Predicted for {}, {}: {}\n", predicted.target.description, word_for(predicted.options.precision),
                     placement);
}

std::string latency_line(const LoggedBuild& build, const CheckResult& predicted) {
  if (!predicted.estimate || !build.timing.compute_ms || !build.is_for_dla()) return "";
  const double estimate = predicted.estimate->ms();
  return fmt::format("Latency: {:.3g} ms measured, against an estimate of {} ms at the highest clocks\n",
                     *build.timing.compute_ms, rough(estimate));
}

std::string differences_text(const LoggedBuild& build, const Agreement& agreement, bool is_verbose, Ink ink) {
  const std::vector<Difference>& differences = agreement.differences;
  const auto shown = std::ranges::count_if(
      agreement.nodes, [](const MatchedNode& node) { return node.actual && node.actual != Site::Folded; });
  if (differences.empty() && (!build.is_for_dla() || shown == 0))
    return build.is_for_dla() && build.dla_subgraphs ? "Differences: none in the counts; the log places no node\n" : "";
  if (differences.empty())
    return fmt::format("Differences: {}, over the {} that the log places\n", ink("none", Tone::Good),
                       counted(shown, "node"));
  std::string text = fmt::format("Differences: {}\n", ink(fmt::to_string(differences.size()), Tone::Doubtful));
  const size_t count = is_verbose ? differences.size() : std::min(differences.size(), kFindingsShown);
  for (const Difference& difference : differences | std::views::take(count))
    text += wrapped(printable(difference.message), "  ");
  return count == differences.size() ? text : text + fmt::format("  and {} more\n", differences.size() - count);
}

/// tandem's rule if it has one, or else TensorRT's words. The largest group comes first.
std::vector<Group> gpu_groups(const LoggedBuild& build, const Agreement& agreement) {
  std::map<std::string, Group> by_key;
  const auto add = [&](const std::vector<Reason>& reasons, const std::string& logged, const std::string& node) {
    const std::string words = logged.empty() ? "no reason is known" : "TensorRT: " + logged;
    Group& group = by_key[reasons.empty() ? words : reasons.front().rule];
    if (group.nodes.empty())
      group.reason = reasons.empty() ? words : fmt::format("{}: {}", reasons.front().rule, reasons.front().message);
    group.nodes.push_back(node);
  };
  std::map<std::string_view, std::optional<Site>> sites;
  for (const MatchedNode& node : agreement.nodes) {
    sites.emplace(node.name, node.actual);
    if (node.actual == Site::Gpu && node.predicted != Site::Folded) add(node.reasons, node.logged_reason, node.name);
  }
  for (const LoggedLayer& layer : build.layers) {
    const auto is_on_gpu = [&](const std::string& node) { return sites[node] == Site::Gpu; };
    if (!layer.reasons.empty() && std::ranges::none_of(layer.nodes, is_on_gpu))
      add(layer.reasons, "", "a layer for " + layer.nodes.front());
  }
  std::vector<Group> groups(by_key.size());
  std::ranges::move(by_key | std::views::values, groups.begin());
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.nodes.size(); });
  return groups;
}

std::string reasons_text(const LoggedBuild& build, const Agreement& agreement, bool is_verbose, Ink ink) {
  constexpr size_t kLinesForPrediction = 10;
  std::string text;
  const std::vector<Group> groups = build.is_for_dla() ? gpu_groups(build, agreement) : std::vector<Group>();
  for (const auto& [reason, nodes] : groups | std::views::take(is_verbose ? groups.size() : kFindingsShown)) {
    const std::string others = nodes.size() == 1 ? "" : fmt::format(" and {} more", nodes.size() - 1);
    text += fmt::format("  {}{}\n{}", shortened(printable(nodes.front()), kLongestLayerName), others,
                        wrapped(printable(reason), "    "));
  }
  if (!is_verbose && groups.size() > kFindingsShown)
    text += fmt::format("  and {}\n", counted(groups.size() - kFindingsShown, "more reason"));
  if (!text.empty()) return "On the GPU, and why:\n" + text;
  // The log places no node there, so the prediction is all that there is to go by.
  const CheckResult& predicted = *agreement.predicted;
  const bool is_wanted = build.gpu_layers != 0U && (build.is_for_dla() || predicted.verdict == Verdict::Rejected);
  return is_wanted ? causes_text("Predicted causes:", predicted.problems, kLinesForPrediction, is_verbose, ink) : "";
}

std::string node_tables(const LoggedBuild& build, const Agreement& agreement, Ink ink) {
  Table nodes({{"Node"}, {"Op"}, {"Predicted"}, {"Logged"}, {"Why"}});
  for (const MatchedNode& node : agreement.nodes) {
    nodes.add({node.name, node.op, std::string(word_for(node.predicted)),
               std::string(node.actual ? word_for(*node.actual) : "?"),
               node.reasons.empty() ? node.logged_reason : node.reasons.front().message});
  }
  Table layers({{"Layer"}, {"Nodes"}});
  for (const LoggedLayer& layer : build.layers) {
    if (!layer.nodes.empty()) layers.add({layer.name, fmt::to_string(fmt::join(layer.nodes, ", "))});
  }
  return section("Nodes:", nodes.str(), ink) +
         (build.layers.empty() ? "" : section("TensorRT's layers, in the model's names:", layers.str(), ink));
}

}  // namespace

std::string agreement_text(const LoggedBuild& build, bool is_verbose, Ink ink) {
  if (!build.agreement) return "";
  const Agreement& agreement = *build.agreement;
  std::string text = '\n' + prediction_line(*agreement.predicted);
  text += paragraphs(agreement.notes, "  ");
  return text + latency_line(build, *agreement.predicted) + differences_text(build, agreement, is_verbose, ink) +
         reasons_text(build, agreement, is_verbose, ink) + (is_verbose ? node_tables(build, agreement, ink) : "");
}

}  // namespace tandem::report
