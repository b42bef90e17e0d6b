#include "dla/lowering/lowering.h"

#include <algorithm>
#include <unordered_map>

#include "dla/lowering/bias_fusion.h"
#include "dla/lowering/import.h"
#include "dla/lowering/legacy.h"
#include "dla/lowering/shuffles.h"
#include "graph/ops/quantization.h"
#include "graph/tables.h"

namespace tandem::dla {
namespace {

using ImportFunction = decltype(Importer::import);

/// NVIDIA's list of the DLA's layers is closed, so an op that has no importer here is one that the DLA lacks.
ImportFunction importer_of(const Node& node) {
  static const auto importers = [] {
    std::unordered_map<std::string_view, ImportFunction> by_op;
    for (const Importer& importer :
         table_of(window_importers, product_importers, pointwise_importers, reduction_importers, movement_importers)) {
      for (const std::string_view op : importer.ops) by_op[op] = importer.import;
    }
    return by_op;
  }();
  const auto found = importers.find(node.op);
  return found == importers.end() ? nullptr : found->second;
}

/// Whether the op's definition has checked the node, which it does once it knows the ranks.
bool is_inferred(const Graph& graph, const Node& node) {
  const auto has_rank = [&](const std::string& name) { return name.empty() || graph.value(name).shape; };
  return node.has_output(0) && std::ranges::all_of(node.inputs, has_rank) &&
         std::ranges::all_of(node.outputs, has_rank);
}

bool has_dynamic_inputs(const Graph& graph) {
  return std::ranges::any_of(graph.inputs, [&](const std::string& in) { return !graph.value(in).has_static_shape(); });
}

/// For a node that no importer can look into.
LayerKind kind_of_whole(const Node& node) {
  if (is_q_or_dq(node)) return LayerKind::Quantization;
  if (!find_op(node)) return LayerKind::Opaque;
  return importer_of(node) && !node.is("Identity") ? LayerKind::Undecided : LayerKind::Unsupported;
}

void import_node(const Graph& graph, Import& import) {
  const Node& node = import.node;
  const ImportFunction importer = find_op(node) ? importer_of(node) : nullptr;
  if (importer && is_inferred(graph, node)) {
    importer(import);
  } else {
    import.add(import.own(kind_of_whole(node)));
  }
}

}  // namespace

Network parse(const Graph& graph, Version trt) {
  const std::vector<bool> runs = running_nodes(graph);
  const Operands operands(graph);
  Network network{.outputs = graph.outputs, .has_dynamic_inputs = has_dynamic_inputs(graph), .parser = graph.parser};
  network.layers.reserve(graph.nodes.size());
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    // To TensorRT, a DequantizeLinear of weights is no constant.
    if (is_q_or_dq(node) && (runs[index] || graph.is_folded(node))) network.has_quantization_nodes = true;
    if (is_part_of_plugin(graph, node)) {
      finish_plugin(graph, index, operands, network);
      continue;
    }
    if (!runs[index] || operands.computes_shape(node)) continue;
    Import import(graph, index, operands, trt, network);
    import_node(graph, import);
  }
  return network;
}

Network lower(const Graph& graph, Version trt) {
  Network network = parse(graph, trt);
  if (graph.parser == Parser::Onnx) {
    fuse_biases(network, trt);
  } else {
    settle_flattening(graph, network, trt);
  }
  fuse_shuffles(network);
  erase_idle_shuffles(network);
  connect(network);
  return network;
}

}  // namespace tandem::dla
