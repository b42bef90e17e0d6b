#include "engine/preparation.h"

#include <unordered_set>

#include "graph/ops/reshaping.h"
#include "passes/passes.h"
#include "quant/int8_layers.h"

namespace tandem {

void mark_devices(Graph& graph, const dla::Placement& placement) {
  const Uses uses(graph);
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    Node& node = graph.nodes[index];
    const Site site = placement.nodes[index].site;
    node.device = site == Site::Dla ? Device::Dla : Device::Gpu;
    // A reshape that TensorRT erases stays in our graph, where it must not split the subgraph.
    if (site == Site::Folded && (only_reshapes(node) || node.is("Transpose"))) {
      if (const auto producer = uses.producer(node.inputs[0])) node.device = graph.nodes[*producer].device;
    }
  }
}

Prepared prepare(Graph graph, const std::function<Precision(const Node&)>& wanted) {
  Prepared model;
  remove_dead_nodes(graph);
  for (const auto& [name, twin] : widen_to_float32(graph)) model.model_names[twin] = name;
  for (Node& node : graph.nodes) node.precision = wanted(node);
  simplify(graph);
  model.layers = fuse_layers(graph);
  quant::settle_precisions(graph, model.layers);
  model.graph = std::move(graph);
  return model;
}

Prepared prepare(Graph graph, Precision precision) {
  return prepare(std::move(graph), [=](const Node&) { return precision; });
}

ScaleNeeds scale_needs(const Prepared& model) {
  ScaleNeeds needs;
  std::unordered_set<std::string> listed;
  for (const Layer& layer : model.layers) {
    if (!quant::has_int8_form(model.graph, layer)) continue;
    for (const std::string& name : quant::int8_tensors(model.graph, layer)) {
      if (!listed.insert(name).second) continue;
      needs.needed.push_back(model.model_names.contains(name) ? model.model_names.at(name) : name);
      if (!model.graph.scales.contains(name)) needs.missing.push_back(needs.needed.back());
    }
    if (!quant::lacks_scale(model.graph, layer)) continue;
    for (const Origin& origin : layer.node.origins) needs.nodes.push_back(origin.name);
  }
  return needs;
}

}  // namespace tandem
