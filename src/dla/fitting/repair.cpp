// A search: every recipe for a refused node is built as a fragment, the fragment's own refused nodes are repaired in
// the same way, and the rules and the latency estimate judge the outcome. So recipes stay small and compose.

#include "dla/fitting/repair.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <stdexcept>

#include "dla/fitting/survey.h"
#include "dla/rewrites/rewrite.h"
#include "dla/rule.h"
#include "passes/fragments.h"

namespace tandem::dla {
namespace {

/// Bounds on the search for one node of the model.
constexpr size_t kDeepest = 4;
constexpr size_t kMostFragments = 400;

/// The rules on a node's own tensors. Whatever replaces the node has those too.
constexpr auto kIncurable =
    std::to_array<std::string_view>({"batch-size", "batch-size-32", "data-type", "dimension-size"});

bool is_incurable(const Faults& faults) {
  return faults.objections == 0 &&
         std::ranges::any_of(faults.rules, [](const std::string& rule) { return is_one_of(rule, kIncurable); });
}

/// What a patch does away with, the most important first.
struct Gain {
  size_t objections = 0;
  size_t refusals = 0;
  double ms = 0;

  auto operator<=>(const Gain&) const = default;
};

struct Candidate {
  Precedents::Choice choice;
  Draft fragment;
  std::vector<std::string> replaces;  ///< The node's outputs that the fragment gives.
  Gain gain;
};

std::optional<Candidate> better(std::optional<Candidate> a, std::optional<Candidate> b) {
  return b && (!a || b->gain > a->gain) ? std::move(b) : std::move(a);
}

enum class Reach : uint8_t {
  Everything,
  Merges,
  AllOrNothing,  ///< It gives up at the first refused node that it cannot replace.
};

/// One pass over a graph, from its outputs back, so that what a patch makes needless is never looked at.
struct Sweep {
  const Graph& graph;
  Uses uses;
  Survey surveyed;
  std::vector<bool> refused;
  Names needed;
  Reach reach;
};

std::vector<Origin> origins_of(const Graph& graph, const std::vector<size_t>& members) {
  std::vector<Origin> origins;
  Names seen;
  for (const size_t index : members) {
    for (const Origin& origin : graph.nodes[index].origins) {
      if (seen.insert(origin.name).second) origins.push_back(origin);
    }
  }
  return origins;
}

// NOLINTBEGIN(misc-no-recursion): bounded by kDeepest.
class Search {
 public:
  explicit Search(const Goal& goal) : goal_(goal) {}

  /// Whether anything changed.
  bool sweep(Draft& draft, Reach reach) {
    Graph& graph = draft.graph;
    Sweep sweep{graph, Uses(graph), survey(graph, goal_), {}, {graph.outputs.begin(), graph.outputs.end()}, reach};
    std::ranges::transform(sweep.surveyed.nodes, std::back_inserter(sweep.refused), &Faults::any);

    if (reach == Reach::AllOrNothing && std::ranges::any_of(sweep.surveyed.nodes, is_incurable)) return false;

    std::vector<Edit> edits;
    std::vector<Node> backwards;
    for (size_t index = graph.nodes.size(); index-- > 0;) {
      const Node& node = graph.nodes[index];
      if (std::ranges::none_of(node.outputs, [&](const std::string& name) { return sweep.needed.contains(name); }))
        continue;
      std::vector<Node> nodes{node};
      if (std::optional<Candidate> best = best_for(sweep, index)) {
        nodes = splice_fragment(graph, std::move(best->fragment.graph), best->replaces);
        std::ranges::move(best->fragment.edits, std::back_inserter(edits));
      } else if (reach == Reach::AllOrNothing && sweep.refused[index]) {
        return false;
      }
      for (Node& kept : nodes | std::views::reverse) {
        for (std::string& name : kept.reads()) sweep.needed.insert(std::move(name));
        backwards.push_back(std::move(kept));
      }
    }
    graph.nodes.assign(std::move_iterator(backwards.rbegin()), std::move_iterator(backwards.rend()));
    draft.tidy();
    std::ranges::copy(edits, std::back_inserter(draft.edits));
    return !edits.empty();
  }

 private:
  bool may_cure(const Rewrite& rewrite, const Faults& faults) const {
    const auto is_cured = [&](const std::string& rule) {
      return rewrite.cures.empty() || is_one_of(rule, rewrite.cures);
    };
    return !rewrite.merges && std::ranges::any_of(faults.rules, is_cured) &&
           std::ranges::count(in_use_, &rewrite) == 0 && (rewrite.error == 0 || goal_.terms.approximates);
  }

  /// Among the recipes of the rewrites that are for the node and pass the test.
  std::optional<Candidate> best_of(const Sweep& sweep, size_t index,
                                   const std::function<bool(const Rewrite&)>& passes) {
    const Node& node = sweep.graph.nodes[index];
    std::optional<Candidate> best;
    for (const Rewrite& rewrite : all_rewrites()) {
      if (!rewrite.is_for(sweep.graph, node) || !passes(rewrite)) continue;
      for (const Recipe& recipe : rewrite.recipes)
        best = better(std::move(best), attempt(sweep, index, rewrite, recipe));
    }
    return best;
  }

  std::optional<Candidate> best_cure(const Sweep& sweep, size_t index) {
    const Faults& faults = sweep.surveyed.nodes[index];
    if (!faults.any() || is_incurable(faults)) return std::nullopt;
    std::optional<Precedents::Choice>& precedent =
        goal_.precedents.of(sweep.graph, sweep.graph.nodes[index], faults.rules, in_use_);
    if (precedent && !precedent->rewrite) return std::nullopt;
    std::optional<Candidate> best =
        precedent ? attempt(sweep, index, *precedent->rewrite, *precedent->recipe) : std::nullopt;
    if (!best) best = best_of(sweep, index, [&](const Rewrite& rewrite) { return may_cure(rewrite, faults); });
    if (in_use_.empty() || fragments_left_ > 0) precedent = best ? best->choice : Precedents::Choice();
    return best;
  }

  std::optional<Candidate> best_for(const Sweep& sweep, size_t index) {
    const Node& node = sweep.graph.nodes[index];
    if (!node.has_input(0) || !is_transparent(sweep.graph, node)) return std::nullopt;
    return better(in_use_.empty() ? best_of(sweep, index, &Rewrite::merges) : std::nullopt,
                  sweep.reach == Reach::Merges ? std::nullopt : best_cure(sweep, index));
  }

  std::optional<Candidate> attempt(const Sweep& sweep, size_t index, const Rewrite& rewrite, const Recipe& recipe) {
    if (in_use_.empty()) fragments_left_ = kMostFragments;
    if (fragments_left_ == 0) return std::nullopt;
    Patch patch({sweep.graph, sweep.uses, sweep.refused, index}, goal_.terms.target.trt, rewrite.id);
    const Results results = results_of(recipe, patch);

    Candidate candidate{.choice = {&rewrite, &recipe}};
    Results outputs;
    for (size_t output = 0; output < patch.node.outputs.size(); ++output) {
      const std::string& name = patch.node.outputs[output];
      if (!sweep.needed.contains(name)) continue;
      if (output >= results.size()) return std::nullopt;
      if (patch.shape(results[output]) != patch.shape(name)) {
        throw std::logic_error(fmt::format("the rewrite '{}' changed the shape of '{}'", rewrite.id, name));
      }
      candidate.replaces.push_back(name);
      outputs.push_back(results[output]);
    }
    --fragments_left_;

    const std::vector<size_t> covered = patch.covered();
    const Graph replaced = extract_fragment(sweep.graph, sweep.uses, covered);
    Draft& fragment = candidate.fragment;
    fragment.graph = std::move(patch).finish(outputs);
    const Edit& edit = fragment.edits.emplace_back(rewrite.id, origins_of(sweep.graph, covered),
                                                   total_macs(fragment.graph) - total_macs(replaced));
    for (Node& node : fragment.graph.nodes) node.origins = edit.nodes;
    if (!rewrite.is_final && (edit.added_macs <= goal_.most_added_macs || sweep.surveyed.nodes[index].objections > 0) &&
        in_use_.size() < kDeepest) {
      in_use_.push_back(&rewrite);
      // The parser's objection is worth meeting even if the DLA then refuses the patch.
      this->sweep(fragment, sweep.surveyed.nodes[index].objections > 0 ? Reach::Everything : Reach::AllOrNothing);
      in_use_.pop_back();
    }

    const std::optional<Gain> gain = gain_of(sweep, covered, replaced, fragment.graph);
    if (!gain) return std::nullopt;
    candidate.gain = *gain;
    return candidate;
  }

  /// A patch counts if the parser minds it less; or if the DLA takes all of it, and it cures a refusal or is faster.
  std::optional<Gain> gain_of(const Sweep& sweep, const std::vector<size_t>& covered, const Graph& replaced,
                              const Graph& fragment) const {
    Faults before;
    for (const size_t index : covered) {
      before.objections += sweep.surveyed.nodes[index].objections;
      before.refusals += sweep.surveyed.nodes[index].refusals;
    }
    if (before.objections == 0 && total_macs(fragment) - total_macs(replaced) > goal_.most_added_macs)
      return std::nullopt;
    const Survey after = survey(fragment, goal_);
    if (after.total.objections > 0 || (after.total.refusals > 0 && before.objections == 0)) return std::nullopt;

    const Gain gain{before.objections, after.total.refusals == 0 ? before.refusals + 1 : 0,
                    survey(replaced, goal_).ms - after.ms};
    // The estimate cannot tell so little apart, and fewer layers are then the safer bet.
    constexpr double kNoise = 0.02;
    const bool is_leaner = gain.ms > (fragment.nodes.size() < covered.size() ? -kNoise : kNoise) * after.ms;
    return before.any() || is_leaner ? std::optional(gain) : std::nullopt;
  }

  const Goal& goal_;
  std::vector<const Rewrite*> in_use_;  ///< Those whose fragments are being repaired. None is used inside itself.
  size_t fragments_left_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void repair(Draft& draft, const Goal& goal) {
  constexpr int kMostSweeps = 8;
  Search search(goal);
  search.sweep(draft, Reach::Everything);
  for (int sweep = 1; sweep < kMostSweeps && !draft.edits.empty() && search.sweep(draft, Reach::Merges);) ++sweep;
}

}  // namespace tandem::dla
