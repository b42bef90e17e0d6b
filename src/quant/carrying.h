#pragma once

#include "graph/graph.h"

namespace tandem::quant {

/// Gives the tensors of a rewritten model the scales of those in `original` that hold the same numbers: by name, and by
/// the origins of the nodes that write them.
void carry_scales(const Graph& original, Graph& rewritten);

}  // namespace tandem::quant
