#pragma once

#include "graph/graph.h"

namespace tandem::fuzz {

/// What `check` does with a model that was read: inference, folding, placement, causes and latency.
void infer_and_place(Graph graph);

}  // namespace tandem::fuzz
