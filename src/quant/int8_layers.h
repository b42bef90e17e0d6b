#pragma once

#include "graph/graph.h"
#include "graph/layer.h"

// Which layers compute in INT8, and which tensors they hold in it. The graph is simplified, and its nodes have devices.
namespace tandem::quant {

/// On the DLA all but Softmax, and on the GPU convolutions and products with constant weights.
bool has_int8_form(const Graph& graph, const Layer& layer);

/// The tensors that such a layer reads in INT8: on the DLA all activations, and on the GPU the one that it multiplies
/// and its residual.
std::vector<std::string> int8_inputs(const Graph& graph, const Layer& layer);

/// Those that it writes in INT8. On the GPU, a reader that wants INT8 rounds for itself.
std::vector<std::string> int8_outputs(const Graph& graph, const Layer& layer);

/// Those of both kinds.
std::vector<std::string> int8_tensors(const Graph& graph, const Layer& layer);

/// Whether the graph has no scale for one of them.
bool lacks_scale(const Graph& graph, const Layer& layer);

/// Takes the layers that have no INT8 form or lack a scale out of INT8, and gives the nodes of a layer one precision.
void settle_precisions(Graph& graph, std::span<Layer> layers);

}  // namespace tandem::quant
