#include "dla/fitting/draft.h"

#include <algorithm>

#include "graph/work.h"
#include "passes/passes.h"

namespace tandem::dla {

bool Goal::spares(const Node& node) const {
  return !spared.empty() &&
         std::ranges::all_of(node.origins, [&](const Origin& origin) { return spared.contains(origin.name); });
}

void Draft::tidy() {
  remove_identities(graph);
  remove_final_identities(graph);
  remove_dead_nodes(graph);
}

double total_macs(const Graph& graph) {
  double macs = 0;
  for (const Node& node : graph.nodes) macs += multiply_accumulates(graph, node);
  return macs;
}

}  // namespace tandem::dla
