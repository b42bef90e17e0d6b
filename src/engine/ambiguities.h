#pragma once

#include "graph/graph.h"

namespace tandem {

/// Refuses a node for which ONNX's reference and ONNX Runtime give different results. The shapes must be static.
void require_one_meaning(const Graph& graph);

}  // namespace tandem
