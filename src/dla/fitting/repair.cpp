// A search: every recipe for a refused node is built as a fragment, the fragment's own refused nodes are repaired in
// the same way, and the rules and the latency estimate judge the outcome. So recipes stay small and compose.

#include "dla/fitting/repair.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "dla/fitting/survey.h"
#include "dla/rewrites/rewrite.h"
#include "dla/rule.h"
#include "passes/fragments.h"

namespace tandem::dla {
namespace {

/// Bounds on the search for one node of the model.
constexpr size_t kDeepest = 5;
constexpr size_t kMostFragments = 2000;

/// What a patch does away with, the most important first.
struct Gain {
  size_t objections = 0;
  size_t refusals = 0;
  double ms = 0;

  auto operator<=>(const Gain&) const = default;
};

struct Candidate {
  Draft fragment;
  std::vector<std::string> replaces;  ///< The node's outputs that the fragment gives.
  Gain gain;
};

/// One pass over a graph, from its outputs back, so that what a patch makes needless is never looked at.
struct Sweep {
  const Graph& graph;
  Uses uses;
  Survey surveyed;
  std::vector<bool> refused;
  Names needed;
  bool only_merges;
};

bool is_in_domain(const Graph& graph, const Node& node, Domain domain) {
  const Value& result = graph.value(node.outputs[0]);
  if (domain == Domain::Anything) return true;
  if (domain == Domain::Reals) return is_floating(result.type);
  const auto is_image = [](const Value& value) {
    return value.shape->size() == kNativeRank && (value.type == DataType::Float32 || value.type == DataType::Float16);
  };
  // A chain of moves may pass through any rank.
  const bool moves = node.inputs.size() == 1 || node.is("Reshape") || node.is("Gather") || node.op.ends_with("queeze");
  return is_image(result) && (moves || std::ranges::all_of(node.reads(), [&](const std::string& name) {
                                return graph.constant(name) || is_image(graph.value(name));
                              }));
}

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
  bool sweep(Draft& draft, bool only_merges) {
    Graph& graph = draft.graph;
    Sweep sweep{graph,      Uses(graph), survey(graph, goal_), {}, {graph.outputs.begin(), graph.outputs.end()},
                only_merges};
    std::ranges::transform(sweep.surveyed.nodes, std::back_inserter(sweep.refused), &Faults::any);

    const size_t edits = draft.edits.size();
    std::vector<Node> backwards;
    for (size_t index = graph.nodes.size(); index-- > 0;) {
      const Node& node = graph.nodes[index];
      if (std::ranges::none_of(node.outputs, [&](const std::string& name) { return sweep.needed.contains(name); }))
        continue;
      std::vector<Node> nodes{node};
      if (std::optional<Candidate> best = best_for(sweep, index)) {
        nodes = splice_fragment(graph, std::move(best->fragment.graph), best->replaces);
        std::ranges::move(best->fragment.edits, std::back_inserter(draft.edits));
      }
      for (Node& kept : nodes | std::views::reverse) {
        for (std::string& name : kept.reads()) sweep.needed.insert(std::move(name));
        backwards.push_back(std::move(kept));
      }
    }
    graph.nodes.assign(std::move_iterator(backwards.rbegin()), std::move_iterator(backwards.rend()));
    draft.tidy();
    return draft.edits.size() > edits;
  }

 private:
  bool is_worth_trying(const Rewrite& rewrite, const Sweep& sweep, size_t index) const {
    const Node& node = sweep.graph.nodes[index];
    if (!is_one_of(node.op, rewrite.ops) || !is_in_domain(sweep.graph, node, rewrite.domain)) return false;
    if (rewrite.merges) return in_use_.empty();
    const Faults& faults = sweep.surveyed.nodes[index];
    const auto is_cured = [&](const std::string& rule) {
      return rewrite.cures.empty() || is_one_of(rule, rewrite.cures);
    };
    return !sweep.only_merges && std::ranges::any_of(faults.rules, is_cured) &&
           std::ranges::count(in_use_, &rewrite) == 0 && (rewrite.error == 0 || goal_.terms.approximates);
  }

  std::optional<Candidate> best_for(const Sweep& sweep, size_t index) {
    const Node& node = sweep.graph.nodes[index];
    if (!node.has_input(0) || !is_transparent(sweep.graph, node)) return std::nullopt;
    std::optional<Candidate> best;
    for (const Rewrite& rewrite : all_rewrites()) {
      if (!is_worth_trying(rewrite, sweep, index)) continue;
      for (const Recipe& recipe : rewrite.recipes) {
        if (in_use_.empty()) fragments_left_ = kMostFragments;
        std::optional<Candidate> candidate =
            fragments_left_ > 0 ? attempt(sweep, index, rewrite, recipe) : std::nullopt;
        if (candidate && (!best || candidate->gain > best->gain)) best = std::move(candidate);
      }
    }
    return best;
  }

  std::optional<Candidate> attempt(const Sweep& sweep, size_t index, const Rewrite& rewrite, const Recipe& recipe) {
    Patch patch({sweep.graph, sweep.uses, sweep.refused, index}, goal_.terms.target.trt, rewrite.id);
    Results results;
    try {
      results = recipe(patch);
    } catch (const Refusal&) {
      return std::nullopt;
    }

    Candidate candidate;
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
    if (!rewrite.is_final && in_use_.size() < kDeepest) {
      in_use_.push_back(&rewrite);
      this->sweep(fragment, false);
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
    const Survey after = survey(fragment, goal_);
    if (after.total.objections > 0 || (after.total.refusals > 0 && before.objections == 0)) return std::nullopt;

    const Gain gain{before.objections, after.total.refusals == 0 ? before.refusals + 1 : 0,
                    survey(replaced, goal_).ms - after.ms};
    constexpr double kNoise = 1e-9;
    const bool is_leaner = gain.ms > (fragment.nodes.size() < covered.size() ? -kNoise : kNoise);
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
  search.sweep(draft, false);
  for (int sweep = 1; sweep < kMostSweeps && !draft.edits.empty() && search.sweep(draft, true);) ++sweep;
}

}  // namespace tandem::dla
