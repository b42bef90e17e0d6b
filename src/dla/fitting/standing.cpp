#include "dla/fitting/standing.h"

#include <algorithm>

#include "dla/parser/parser.h"
#include "dla/rules/loadables.h"
#include "dla/work_shares.h"
#include "graph/work.h"

namespace tandem::dla {

bool Standing::beats(const Standing& other) const {
  constexpr double kNoise = 1e-9;
  constexpr double kWorthASubgraph = 0.01;
  if (objections != other.objections) return objections < other.objections;
  const bool pays_for_subgraphs = subgraphs <= other.subgraphs || dla_share >= other.dla_share + kWorthASubgraph;
  return pays_for_subgraphs && dla_share >= other.dla_share - kNoise &&
         std::tie(gpu_layers, subgraphs, shuffles, has_undocumented_opset) <
             std::tie(other.gpu_layers, other.subgraphs, other.shuffles, other.has_undocumented_opset);
}

Standing standing_of(const Graph& graph, const Goal& goal) {
  const Survey surveyed = survey(graph, goal);
  const Placement& placement = surveyed.placement;
  const std::optional<int64_t> newest = newest_documented_opset(goal.terms.target.trt);
  return {
      .objections = surveyed.total.objections,
      .gpu_layers = placement.gpu_layers,
      .subgraphs = placement.dla_subgraphs,
      .dla_share = work_shares(placement).on_dla,
      .shuffles = static_cast<size_t>(std::ranges::count(placement.network.layers, LayerKind::Shuffle, &Layer::kind)),
      .has_undocumented_opset = newest && graph.opsets.at("") > *newest};
}

Names rewritten_in_vain(const Graph& source, const Graph& attempt, const Survey& surveyed) {
  Names workers;
  for (const Node& node : source.nodes) {
    if (multiply_accumulates(source, node) > 0) workers.insert(node.name);
  }
  const std::vector<Layer>& layers = surveyed.placement.network.layers;
  std::vector<bool> has_a_purpose(surveyed.placement.dla_subgraphs);
  for (const Layer& layer : layers) {
    const Node& node = attempt.nodes[layer.made_for];
    const bool works =
        std::ranges::any_of(node.origins, [&](const Origin& origin) { return workers.contains(origin.name); });
    if (layer.subgraph && (works || node.rewrite.empty())) has_a_purpose[*layer.subgraph] = true;
  }
  if (std::ranges::count(has_a_purpose, true) == 0) return {};

  Names in_vain;
  for (const Layer& layer : layers) {
    const Node& node = attempt.nodes[layer.made_for];
    const bool is_wasted =
        layer.subgraph ? !has_a_purpose[*layer.subgraph] : layer.reasons.front().rule == kSubgraphLimit;
    if (!is_wasted || node.rewrite.empty()) continue;
    for (const Origin& origin : node.origins) in_vain.insert(origin.name);
  }
  return in_vain;
}

}  // namespace tandem::dla
