#pragma once

#include <functional>

#include "dla/placement.h"
#include "graph/layer.h"

// From a model as it was read to the layers that run, for all that needs to know those: engines, caches, comparisons.
namespace tandem {

/// Marks the nodes that TensorRT would give to the DLA. The placement is of the same nodes, perhaps at other shapes.
void mark_devices(Graph& graph, const dla::Placement& placement);

struct Prepared {
  Graph graph;  ///< Simplified, and with the precision that each node runs in. Nothing is rounded yet.
  std::vector<Layer> layers;
  /// The model's names for the tensors that stand in for its inputs and outputs of other floating types.
  std::unordered_map<std::string, std::string> model_names;
};

/// Takes an inferred graph with its devices and scales. `wanted` gives the precision that is asked for a node.
Prepared prepare(Graph graph, const std::function<Precision(const Node&)>& wanted);
Prepared prepare(Graph graph, Precision precision);

/// The tensors that the layers with an INT8 form read or write, in running order.
struct ScaleNeeds {
  std::vector<std::string> needed;
  std::vector<std::string> missing;
  std::vector<std::string> nodes;  ///< The user's nodes that the missing ones keep out of INT8.
};

ScaleNeeds scale_needs(const Prepared& model);

}  // namespace tandem
