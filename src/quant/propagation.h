#pragma once

#include "graph/graph.h"

// Scales for tensors that have none, from those of their neighbours. No scale that is there changes.
namespace tandem::quant {

/// Across the nodes that keep a range, in both directions. Nothing is lost with these.
void propagate_scales(Graph& graph);

/// Those, and then bounds, which may be wider than they need be, and for the terms of a sum the range of their fellows.
/// What only data can tell, such as the range of a trained convolution, stays open.
void estimate_scales(Graph& graph);

}  // namespace tandem::quant
