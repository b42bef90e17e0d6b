#pragma once

#include <string>

#include "graph/graph.h"

namespace tandem {

/// Cuts an inferred graph with static inputs before the nodes that cannot run here, and makes outputs of what they
/// read. Returns the first of those, as "node 'nms' (EfficientNMS_TRT)", or nothing if the graph is whole.
std::string keep_runnable_part(Graph& graph);

}  // namespace tandem
