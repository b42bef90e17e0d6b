#include "dla/fitting/regions.h"

#include <algorithm>

#include "dla/fitting/repair.h"
#include "dla/fitting/survey.h"
#include "passes/fragments.h"
#include "passes/layout/channels_first.h"

namespace tandem::dla {
namespace {

/// How a region would fare once everything else has been done to it.
struct Prospect {
  size_t objections;
  size_t refusals;
  int64_t untransposed;  ///< Less by one for each input and output that becomes NCHW.
  double ms;

  bool beats(const Prospect& other) const {
    constexpr double kWorthwhile = 0.99;
    return std::tuple(objections, refusals, untransposed, ms) <
           std::tuple(other.objections, other.refusals, other.untransposed, kWorthwhile * other.ms);
  }
};

Prospect prospect_of(Graph region, const IoFreedom& freedom, const Goal& goal) {
  Draft draft{std::move(region)};
  draft.tidy();
  shed_boundary_shuffles(draft, freedom, goal);
  repair(draft, goal);
  const Survey surveyed = survey(draft.graph, goal);
  return {surveyed.total.objections, surveyed.total.refusals, -std::ssize(draft.transposed), surveyed.ms};
}

/// The fragment with the names that the region has for its outputs.
Graph in_place_of(Graph region, const Graph& fragment) {
  region.nodes = splice_fragment(region, fragment, region.outputs);
  return region;
}

void note_edits(Draft& draft, const Graph& region, const Graph& moved) {
  Names kept;
  for (const Node& node : moved.nodes) {
    if (node.rewrite.empty()) kept.insert(node.name);
  }
  const size_t first = draft.edits.size();
  for (const Node& node : region.nodes) {
    if (!kept.contains(node.name)) draft.edits.push_back({layout::rewrite_for(region, node), node.origins});
  }
  if (draft.edits.size() > first) draft.edits[first].added_macs = total_macs(moved) - total_macs(region);
}

}  // namespace

void fit_layouts(Draft& draft, const IoFreedom& freedom, const Goal& goal) {
  Graph& graph = draft.graph;
  const Uses uses(graph);
  const Survey surveyed = survey(graph, goal);
  const Names channels_last = layout::channels_last_values(graph);
  std::vector<bool> eligible;
  for (const Node& node : graph.nodes) {
    const bool reads_data = std::ranges::any_of(node.reads(), [&](const auto& name) { return !graph.constant(name); });
    eligible.push_back(reads_data && is_transparent(graph, node) && !goal.spares(node));
  }

  std::vector<std::vector<Node>> slots;
  slots.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) slots.push_back({node});
  for (const std::vector<size_t>& members : layout::foreign_regions(graph, channels_last, eligible)) {
    const auto is_faulty = [&](size_t index) { return surveyed.nodes[index].any(); };
    const auto is_suspect = [&](size_t index) { return is_faulty(index) || graph.nodes[index].is("Transpose"); };
    if (std::ranges::none_of(members, is_suspect) && freedom.transposable.empty()) continue;

    const Graph region = extract_fragment(graph, uses, members);
    Graph moved;
    try {
      moved = layout::on_images(region, channels_last, freedom.transposable);
    } catch (const Refusal&) {
      continue;
    }
    const Prospect prospect = prospect_of(in_place_of(region, moved), freedom, goal);
    const bool is_cure = prospect.objections + prospect.refusals == 0 && std::ranges::any_of(members, is_faulty);
    if (!is_cure && !prospect.beats(prospect_of(region, freedom, goal))) continue;
    note_edits(draft, region, moved);
    for (const size_t index : members) slots[index].clear();
    slots[members.front()] = splice_fragment(graph, moved, region.outputs);
  }

  graph.nodes.clear();
  for (std::vector<Node>& slot : slots) std::ranges::move(slot, std::back_inserter(graph.nodes));
  sort_topologically(graph);
  draft.tidy();
}

}  // namespace tandem::dla
