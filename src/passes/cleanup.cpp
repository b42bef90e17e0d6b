#include <algorithm>
#include <unordered_set>

#include "passes/passes.h"
#include "passes/rewriter.h"

namespace tandem {
namespace {

bool is_identity(const Graph& graph, const Uses& uses, const Node& node) {
  if (node.is("Cast")) {
    const DataType from = graph.value(node.inputs[0]).type;
    return from != DataType::Unknown && from == graph.value(node.outputs[0]).type;
  }
  if (node.is("Dropout")) {
    const Tensor* training = node.has_input(2) ? graph.constant(node.inputs[2]) : nullptr;
    const bool inferring = !node.has_input(2) || (training != nullptr && training->to_ints() == Shape{0});
    const bool mask_read =
        node.has_output(1) && (uses.is_output(node.outputs[1]) || !uses.consumers(node.outputs[1]).empty());
    return inferring && !mask_read;
  }
  return node.is("Identity");
}

/// These names are read where we cannot change them.
std::unordered_set<std::string> pinned_names(const Graph& graph) {
  std::unordered_set<std::string> pinned(graph.outputs.begin(), graph.outputs.end());
  for (const Node& node : graph.nodes) pinned.insert(node.captures.begin(), node.captures.end());
  return pinned;
}

}  // namespace

void remove_dead_nodes(Graph& graph) {
  std::vector<bool> dead = running_nodes(graph);
  dead.flip();
  erase_nodes(graph, dead);

  std::unordered_set<std::string> needed(graph.outputs.begin(), graph.outputs.end());
  needed.insert(graph.inputs.begin(), graph.inputs.end());
  for (const Node& node : graph.nodes) {
    for (const std::string& name : node.reads()) needed.insert(name);
    needed.insert(node.outputs.begin(), node.outputs.end());
  }
  std::erase_if(graph.values, [&](const auto& entry) { return !needed.contains(entry.first); });
  std::erase_if(graph.scales, [&](const auto& entry) { return !needed.contains(entry.first); });
}

void remove_identities(Graph& graph) {
  const Uses uses(graph);
  const std::unordered_set<std::string> pinned = pinned_names(graph);
  std::unordered_map<std::string, std::string> sources;  // Of the removed nodes' outputs.
  std::vector<bool> removed(graph.nodes.size());
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    Node& node = graph.nodes[index];
    for (std::string& name : node.inputs) {
      if (const auto source = sources.find(name); source != sources.end()) name = source->second;
    }
    removed[index] =
        node.has_input(0) && node.has_output(0) && !pinned.contains(node.outputs[0]) && is_identity(graph, uses, node);
    if (!removed[index]) continue;
    sources[node.outputs[0]] = node.inputs[0];
    if (graph.scales.contains(node.outputs[0])) graph.scales.try_emplace(node.inputs[0], graph.scales[node.outputs[0]]);
  }
  erase_nodes(graph, removed);
}

void remove_final_identities(Graph& graph) {
  const Uses uses(graph);
  std::unordered_set<std::string> pinned = pinned_names(graph);
  std::unordered_map<std::string, std::string> output_names;  // Of the removed nodes' inputs.
  std::vector<bool> removed(graph.nodes.size());
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    removed[index] = node.has_input(0) && node.has_output(0) && is_identity(graph, uses, node) &&
                     uses.producer(node.inputs[0]) && pinned.insert(node.inputs[0]).second;
    if (removed[index]) output_names[node.inputs[0]] = node.outputs[0];
  }
  erase_nodes(graph, removed);
  for (Node& node : graph.nodes) rename_values(node, output_names);
}

}  // namespace tandem
