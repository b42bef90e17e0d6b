#include "engine/accuracy/runnable_part.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "graph/op.h"
#include "passes/fragments.h"
#include "passes/passes.h"
#include "passes/rewriter.h"

namespace tandem {

std::string keep_runnable_part(Graph& graph) {
  remove_dead_nodes(graph);
  std::vector<bool> cut;
  cut.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) cut.push_back(!is_transparent(graph, node));
  const auto first = static_cast<size_t>(std::ranges::find(cut, true) - cut.begin());
  if (first == cut.size()) return {};
  std::string obstacle = graph.nodes[first].describe();

  const Uses uses(graph);
  cut = spread(graph, uses, std::move(cut), Direction::Downstream);
  std::vector<std::string> ends = std::exchange(graph.outputs, {});
  for (size_t index = 0; index < cut.size(); ++index) {
    if (cut[index]) std::ranges::move(graph.nodes[index].reads(), std::back_inserter(ends));
  }
  std::unordered_set<std::string> listed;
  for (const std::string& name : ends) {
    const std::optional<size_t> producer = uses.producer(name);
    if (producer && !cut[*producer] && listed.insert(name).second) graph.outputs.push_back(name);
  }
  erase_nodes(graph, cut);
  remove_dead_nodes(graph);
  return obstacle;
}

}  // namespace tandem
