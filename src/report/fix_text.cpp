#include <fmt/ranges.h>

#include <cmath>
#include <functional>

#include "report/check_views.h"
#include "report/estimate_text.h"
#include "report/fix_views.h"
#include "report/next_step.h"
#include "report/phrases.h"
#include "report/words.h"

namespace tandem::report {
namespace {

constexpr size_t kLinesForCauses = 16;

/// "4.1 G", "950".
std::string human_count(double count) {
  for (const auto& [unit, letter] : {std::pair{1e12, 'T'}, {1e9, 'G'}, {1e6, 'M'}, {1e3, 'k'}}) {
    if (std::abs(count) >= unit) return fmt::format("{:.1f} {}", count / unit, letter);
  }
  return fmt::format("{:.0f}", count);
}

std::string comparison(const FixResult& result) {
  Table table({{"Predicted"}, {"Before", kRight}, {"After", kRight}});
  for (const std::vector<std::string>& row : before_and_after(result)) table.add(row);
  return '\n' + table.str();
}

std::string rewrites(const FixResult& result, bool is_verbose, Ink ink) {
  if (result.rewrites.empty()) return fmt::format("\n{}.\n", rewrites_title(result));
  std::string text;
  for (const AppliedRewrite& rewrite : result.rewrites) {
    const std::string facts = facts_of(rewrite, ink);
    text += fmt::format("  {}{}{}\n{}", ink(rewrite.id, Tone::Strong), facts.empty() ? "" : ": ", facts,
                        wrapped(rewrite.description, "    "));
    if (is_verbose && !rewrite.nodes.empty())
      text += wrapped(printable(fmt::format("At {}", fmt::join(rewrite.nodes, ", "))), "    ");
  }
  return section(rewrites_title(result) + ':', text, ink);
}

std::string words_for(const IoChange::Form& form) {
  return form.shape ? form.type + ' ' + shape_text(*form.shape) : form.type;
}

std::string io_changes(const FixResult& result, Ink ink) {
  if (result.io_changes.empty()) return "";
  Table table({{"Tensor"}, {"Was"}, {"Is"}, {"Elements"}});
  for (const IoChange& change : result.io_changes) table.add(cells_of(change));
  return section("Inputs and outputs that change:", table.str(), ink);
}

std::string files(const FixResult& result, Ink ink) {
  if (result.parts.size() == 1) return fmt::format("Wrote {}\n", printable(result.parts[0].string()));
  std::string list;
  for (const std::filesystem::path& part : result.parts) {
    list += fmt::format("  {}{}\n", printable(part.string()),
                        part == result.options.output ? "  (the body, which this report is about)" : "");
  }
  return section("Wrote, in running order; their tensors join by name:", list, ink);
}

std::string commands(const CheckResult& after, Ink ink) {
  if (after.verdict == Verdict::Rejected) return "";
  std::string text =
      fmt::format("\n{} build it on the board:\n  {}\n", ink("Next,", Tone::Strong), printable(engine_command(after)));
  if (const std::string standalone = standalone_command(after); !standalone.empty()) {
    text += fmt::format("Or as a standalone loadable:\n  {}\n", printable(standalone));
  }
  return text;
}

}  // namespace

double added_macs(const FixResult& result) {
  double macs = 0;
  for (const AppliedRewrite& rewrite : result.rewrites) macs += rewrite.added_macs;
  return macs;
}

std::vector<std::vector<std::string>> before_and_after(const FixResult& result) {
  std::vector<std::vector<std::string>> rows;
  const auto add = [&](const std::string& title, const std::function<std::string(const CheckResult&)>& figure) {
    rows.push_back({title, figure(result.before), figure(result.after)});
  };
  add("Verdict", [](const CheckResult& check) { return std::string(word_for(check.verdict)); });
  add("DLA subgraphs", [](const CheckResult& check) { return fmt::to_string(check.subgraphs.size()); });
  add("GPU layers", [](const CheckResult& check) { return fmt::to_string(check.gpu_layers); });
  add("Work on the DLA", [](const CheckResult& check) { return percent(check.dla_mac_share); });
  add("MACs", [](const CheckResult& check) { return human_count(check.macs); });
  add("Estimate, ms", [](const CheckResult& check) { return check.estimate ? rough(check.estimate->ms()) : "-"; });
  return rows;
}

std::string rewrites_title(const FixResult& result) {
  if (result.rewrites.empty()) return "No rewrite improves the placement";
  const double added = added_macs(result);
  if (added == 0) return "Rewrites, which add no MACs";
  return fmt::format("Rewrites, which {} {} MACs", added > 0 ? "add" : "save", human_count(std::abs(added)));
}

std::string facts_of(const AppliedRewrite& rewrite, Ink ink) {
  std::vector<std::string> facts;
  if (!rewrite.nodes.empty()) facts.push_back(counted(rewrite.nodes.size(), "node"));
  if (rewrite.added_macs != 0)
    facts.push_back(fmt::format("{}{} MACs", rewrite.added_macs > 0 ? "+" : "", human_count(rewrite.added_macs)));
  if (rewrite.error_bound > 0)
    facts.push_back(ink(fmt::format("inexact, by up to {:g}", rewrite.error_bound), Tone::Doubtful));
  return joined(facts);
}

std::vector<std::string> cells_of(const IoChange& change) {
  return {fmt::format("{} {}", change.is_input ? "input" : "output", change.name), words_for(change.before),
          words_for(change.after), change.is_transposed ? "NHWC to NCHW" : "in the same order"};
}

std::string proof(const FixResult& result) {
  const Verification& found = result.verification;
  if (found.tensors == 0)
    return "Not verified: no tensor has a known shape. The nodes that tandem cannot run are unchanged.";
  std::string text =
      fmt::format("Verified in {} on {}: the largest error is {:.2g} of the largest value, and {:g} passes.",
                  counted(found.runs, "run"), result.options.data.is_given() ? "your data" : "seeded inputs",
                  found.max_error, found.tolerance);
  if (found.opaque_nodes > 0) {
    text += fmt::format(" This was region by region, at {}, around {} that tandem cannot run and did not touch.",
                        counted(found.tensors, "tensor"), counted(found.opaque_nodes, "node"));
  }
  return text;
}

std::string fix_text(const FixResult& result, bool is_verbose, Ink ink) {
  const std::filesystem::path& cache = result.options.save_calib;
  std::string notes = cache.empty() ? "" : fmt::format("Wrote {}\n", printable(cache.string()));
  notes += paragraphs(result.notes);
  return title_line(result.before) + verdict_lines(result.after, ink) + comparison(result) +
         rewrites(result, is_verbose, ink) + io_changes(result, ink) +
         causes_text("What remains:", result.after.problems, kLinesForCauses, is_verbose, ink) + '\n' +
         wrapped(proof(result)) + files(result, ink) + notes + commands(result.after, ink);
}

}  // namespace tandem::report
