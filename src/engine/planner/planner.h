#pragma once

#include "backends/plan.h"
#include "graph/graph.h"
#include "graph/layer.h"

namespace tandem {

/// Chooses every tensor's layout and place, and expresses the layers as the back ends' operations.
/// The graph has static shapes, and float32 as the one floating type of its inner values.
/// The plan makes use of the abilities; with `float16` that is its working type.
Plan make_plan(const Graph& graph, const std::vector<Layer>& layers, Abilities abilities);

}  // namespace tandem
