#pragma once

#include "graph/graph.h"

namespace tandem::testing {

/// A small graph of randomly chosen ops and attributes, with branches, over odd shapes and every kind of view.
/// Its ops are smooth and well conditioned, so that results can be compared across precisions.
/// Its tensors are up to `zoom` times as large, to span several of a kernel's tiles.
Graph random_graph(unsigned seed, int64_t zoom = 1);

/// One line for each node, for the message of a failed test.
std::string listing(const Graph& graph);

}  // namespace tandem::testing
