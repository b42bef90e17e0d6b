#pragma once

#include "graph/graph.h"
#include "graph/layer.h"
#include "passes/bounds.h"

namespace tandem {

/// An engine's graph at one set of shapes, as the layers that run.
struct Specialization {
  Graph graph;
  std::vector<Layer> layers;
  std::vector<BoundedOutput> bounded_outputs;
};

/// Binds the shapes, folds what then becomes constant, fuses, and adds the DLA's rounding.
/// Refuses a graph whose shapes still depend on its data.
Specialization specialize(Graph graph, const InputShapes& shapes);

/// Refuses a graph that has to run nodes with no definition, naming their ops, or a batch norm in training mode.
void require_runnable_ops(const Graph& graph);

}  // namespace tandem
