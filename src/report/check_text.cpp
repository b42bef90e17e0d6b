#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <span>

#include "report/check_views.h"
#include "report/estimate_text.h"
#include "report/next_step.h"
#include "report/phrases.h"
#include "report/words.h"

namespace tandem::report {
namespace {

constexpr size_t kScreenLines = 36;
constexpr size_t kSubgraphsShown = 8;
constexpr size_t kLongestName = 26;

size_t lines_in(std::string_view text) { return std::ranges::count(text, '\n'); }

Tone tone_of(Verdict verdict) {
  if (verdict == Verdict::Mixed) return Tone::Doubtful;
  return verdict == Verdict::Dla ? Tone::Good : Tone::Bad;
}

std::string cause(const Problem& problem, size_t number, bool is_verbose, Ink ink) {
  constexpr std::string_view kIndent = "     ";
  const std::string message = printable(problem.message);
  return fmt::format("  {}. {}\n{}{}", number, ink(problem.id, Tone::Strong),
                     wrapped(is_verbose ? message : shortened(message, kLongestMessage), kIndent),
                     ink(wrapped(problem.remedy, kIndent), Tone::Advice));
}

std::string subgraph_table(const CheckResult& result, bool is_verbose, Ink ink) {
  if (result.subgraphs.empty() || result.verdict == Verdict::Rejected) return "";
  Table table({{"#"},
               {"Layers", kRight},
               {result.macs > 0 ? "MACs" : "Share", kRight},
               {"In", kRight},
               {"Out", kRight},
               {"From"},
               {"To"}});
  const auto name = [&](const std::string& node) {
    return is_verbose ? node : shortened(printable(node), kLongestName);
  };
  const size_t count = result.subgraphs.size();
  const size_t shown = is_verbose || count <= kSubgraphsShown ? count : kSubgraphsShown - 1;
  for (size_t index = 0; index < shown; ++index) {
    const DlaSubgraph& subgraph = result.subgraphs[index];
    table.add({fmt::to_string(index), fmt::to_string(subgraph.layers), percent(subgraph.mac_share),
               bytes_of(subgraph.inputs), bytes_of(subgraph.outputs), name(subgraph.first_node),
               subgraph.layers > 1 ? name(subgraph.last_node) : ""});
  }
  const std::string others = shown < count ? fmt::format("  and {} more\n", count - shown) : "";
  return section("DLA subgraphs, and the bytes that cross their boundaries:", table.str() + others, ink);
}

/// One row, and one more for each further reason.
void add_rows(Table& table, std::vector<std::string> row, Site site, std::optional<size_t> subgraph, bool uncertain,
              const std::vector<Reason>& reasons) {
  row.push_back(
      fmt::format("{}{}{}", word_for(site), subgraph ? fmt::format(" #{}", *subgraph) : "", uncertain ? "?" : ""));
  const size_t cells = row.size();
  if (reasons.empty()) table.add(row);
  for (const Reason& reason : reasons) {
    row.push_back(fmt::format("{}: {}", reason.rule, reason.message));
    table.add(row);
    row.assign(cells, "");
  }
}

std::string layer_tables(const CheckResult& result, Ink ink) {
  Table nodes({{"Node"}, {"Op"}, {"Device"}, {"Why"}});
  for (const CheckedNode& node : result.nodes) {
    add_rows(nodes, {node.name, node.op}, node.site, node.subgraph, node.uncertain, node.reasons);
  }
  std::string text = section("Nodes:", nodes.str(), ink);

  Table inserted({{"Layer"}, {"Op"}, {"Device"}, {"Why"}});
  for (const InsertedLayer& layer : result.inserted) {
    add_rows(inserted, {layer.name, layer.op}, layer.site, layer.subgraph, false, layer.reasons);
  }
  if (!result.inserted.empty()) text += section("Layers that TensorRT inserts:", inserted.str(), ink);

  std::map<std::string_view, size_t> counts;
  for (const BuildTimeLayer& layer : result.build_time_layers) ++counts[layer.op];
  if (counts.empty()) return text;
  const auto tally =
      counts | std::views::transform([](const auto& entry) { return fmt::format("{} {}", entry.second, entry.first); });
  return text + '\n' +
         wrapped(fmt::format("TensorRT also makes layers that only hold weights or work out shapes ({}). What its log "
                             "says about them is harmless.",
                             fmt::join(tally, ", ")));
}

}  // namespace

std::string verdict_summary(const CheckResult& result) {
  if (result.verdict == Verdict::Rejected) return "TensorRT's ONNX parser refuses the model";
  const std::string subgraphs = counted(result.subgraphs.size(), "DLA subgraph");
  if (result.verdict == Verdict::Dla) return fmt::format("{}, nothing on the GPU", subgraphs);

  const size_t inserted = std::ranges::count(result.inserted, Site::Gpu, &InsertedLayer::site);
  std::string layers = counted(result.gpu_layers, "layer") + " on the GPU";
  if (inserted > 0)
    layers += fmt::format(", {} inserted", inserted == result.gpu_layers ? "all" : fmt::to_string(inserted));
  if (result.verdict == Verdict::Gpu) return "nothing on the DLA, " + layers;
  return fmt::format("{} with {} of the {}; {}", subgraphs, percent(result.dla_mac_share),
                     result.macs > 0 ? "MACs" : "layers", layers);
}

std::string bytes_of(const std::vector<Crossing>& crossings) {
  uint64_t bytes = 0;
  for (const Crossing& crossing : crossings) bytes += crossing.bytes;
  return human_bytes(bytes);
}

std::string caveat_lines(const CheckResult& result, Ink ink) {
  std::string text;
  if (const size_t count = std::ranges::count_if(result.nodes, &CheckedNode::uncertain)) {
    text += fmt::format("{} tandem cannot judge {} and assumes the GPU. TensorRT may put more on the DLA.\n",
                        ink("Uncertain:", Tone::Doubtful), counted(count, "node"));
  }
  if (!result.accepting_jetpack.empty())
    text += fmt::format("The parser of JetPack {} takes it.\n", result.accepting_jetpack);
  return text;
}

std::string learning_text(const CheckResult& result) {
  if (!result.learning) return "";
  const Learning& learning = *result.learning;
  std::string text = fmt::format("Learnt: the records show {} of the model, and move {}\n",
                                 counted(learning.nodes_seen, "node"), learning.moved.size());
  if (learning.measured_ms) text += fmt::format("  It measured {:.3g} ms for this model.\n", *learning.measured_ms);
  text += paragraphs(learning.notes, "  ");
  return text;
}

std::string cache_text(const CheckResult& result) {
  if (!result.cache) return "";
  const CacheReview& cache = *result.cache;
  std::string text = fmt::format("Cache: {} of the {} that INT8 needs\n",
                                 cache.missing.empty() ? "all" : fmt::to_string(cache.needed - cache.missing.size()),
                                 counted(cache.needed, "scale"));
  text += paragraphs(cache.notes, "  ");
  return text;
}

std::string title_line(const CheckResult& result) {
  return fmt::format("{} on {}, {}\n", printable(result.model.path.filename().string()), result.target.description,
                     word_for(result.options.precision));
}

std::string verdict_lines(const CheckResult& result, Ink ink) {
  std::string text = fmt::format("Verdict: {} (predicted: {})\n",
                                 ink(word_for(result.verdict), tone_of(result.verdict)), verdict_summary(result));
  text += caveat_lines(result, ink);
  for (const std::string& note : result.notes) text += wrapped(printable("Note: " + note), "");
  return text + estimate_text(result) + cache_text(result) + learning_text(result);
}

std::string causes_text(std::string_view title, std::span<const Problem> problems, size_t room, bool is_verbose,
                        Ink ink) {
  if (problems.empty()) return "";
  const auto rest = [&](size_t shown) {
    const auto ids = problems.subspan(shown) | std::views::transform(&Problem::id);
    return ids.empty() ? "" : wrapped(fmt::format("Also: {}", fmt::join(ids, ", ")), "  ");
  };
  std::string text = section(title, "", ink);
  size_t shown = 0;
  for (; shown < problems.size(); ++shown) {
    const std::string next = cause(problems[shown], shown + 1, is_verbose, ink);
    if (!is_verbose && shown > 0 && lines_in(text + next + rest(shown + 1)) > room) break;
    text += next;
  }
  return text + rest(shown);
}

std::string check_text(const CheckResult& result, bool is_verbose, Ink ink) {
  const NextStep next = next_step(result);
  const std::string top = title_line(result) + verdict_lines(result, ink);
  const std::string bottom =
      subgraph_table(result, is_verbose, ink) + (is_verbose ? layer_tables(result, ink) : "") +
      fmt::format("\n{} {}:\n  {}\n", ink("Next,", Tone::Strong), next.purpose, printable(next.command));
  const size_t room = kScreenLines - std::min(kScreenLines, lines_in(top) + lines_in(bottom));
  return top + causes_text("Root causes:", result.problems, room, is_verbose, ink) + bottom;
}

}  // namespace tandem::report
