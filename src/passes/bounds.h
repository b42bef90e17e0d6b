#pragma once

#include <span>

#include "graph/graph.h"

// How many boxes a NonMaxSuppression selects depends on the data, and an engine plans its memory ahead. So the node is
// made to give the most rows that it can, the nodes behind it work on the padding too, and that is cut from the
// outputs.
namespace tandem {

/// An output of which only the start of one axis is in use.
struct BoundedOutput {
  size_t output = 0;
  size_t axis = 0;
};

/// Takes an inferred graph with static inputs and no dead nodes, and leaves it so. For each output that it returns, it
/// adds one to the graph that counts the rows in use. Refuses a node to whose result the padding would matter.
std::vector<BoundedOutput> bound_selections(Graph& graph);

/// From the outputs of the bounded graph to those of the model.
std::vector<Tensor> without_padding(std::vector<Tensor> outputs, std::span<const BoundedOutput> bounded);

}  // namespace tandem
