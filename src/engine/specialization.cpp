#include "engine/specialization.h"

#include <fmt/ranges.h>

#include <set>

#include "backends/dla/emulator.h"
#include "graph/inference.h"
#include "graph/ops/normalization.h"
#include "passes/passes.h"

namespace tandem {
namespace {

void require_static_values(const Graph& graph) {
  for (const std::string& name : graph.inputs) {
    if (graph.value(name).type == DataType::Unknown)
      refuse("the input '{}' is no tensor of numbers, so the model cannot run.", name);
  }
  for (const Node& node : graph.nodes) {
    // Inference passes over a malformed node that is opaque.
    if (!find_op(node)) concerning(node.describe(), [&] { infer_outputs(Call(graph, node)); });
    for (const std::string& name : node.outputs) {
      if (name.empty()) continue;
      if (!graph.value(name).has_static_shape()) {
        refuse(
            "{} has a result whose shape depends on the data, and an engine plans its memory ahead. Make the "
            "node's shape parameters constants, or cut the model before it.",
            node.describe());
      }
      if (graph.value(name).type == DataType::Unknown) {
        refuse("{} has a result of a type that tandem does not compute with. Export the model in float32 or float16.",
               node.describe());
      }
    }
  }
}

}  // namespace

void require_runnable_ops(const Graph& graph) {
  const Node* first = nullptr;
  std::set<std::string> ops;
  const std::vector<bool> runs = running_nodes(graph);
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    if (!runs[index]) continue;
    if (node.is("BatchNormalization")) concerning(node.describe(), [&] { require_evaluation_mode(node); });
    if (find_runnable_op(node)) continue;
    if (!first) first = &node;
    ops.insert(node.domain.empty() ? node.op : fmt::format("{}.{}", node.domain, node.op));
  }
  if (!first) return;
  refuse(
      "{} cannot run, because tandem does not implement {}. Replace such nodes or cut the model before them; "
      "`tandem check` works on it as it is.",
      first->describe(), fmt::join(ops, ", "));
}

Specialization specialize(Graph graph, const InputShapes& shapes) {
  require_runnable_ops(graph);
  bind_shapes(graph, shapes);
  infer(graph);
  simplify(graph);
  std::vector<BoundedOutput> bounded = bound_selections(graph);
  require_static_values(graph);
  emulator::round_weights(graph);
  std::vector<Layer> layers = emulator::round_activations(graph, fuse_layers(graph));
  return {std::move(graph), std::move(layers), std::move(bounded)};
}

}  // namespace tandem
