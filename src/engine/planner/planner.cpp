#include "engine/planner/planner.h"

#include <algorithm>
#include <array>

#include "engine/planner/lowering.h"

namespace tandem {
namespace {

constexpr std::array kFamilies{lower_convolution,       lower_pooling,        lower_product,
                               lower_pointwise,         lower_movement,       lower_rows,
                               lower_sampling,          lower_grid_sample,    lower_indexing,
                               lower_integer_reduction, lower_local_response, lower_detection};

void lower_node(PlanBuilder& builder, Layer& layer) {
  const Graph& graph = builder.graph();
  const Node& node = layer.node;
  const Call call(graph, node);
  const auto is_empty = [&](const std::string& name) { return name.empty() || element_count(graph.shape(name)) == 0; };

  if (std::ranges::all_of(node.outputs, is_empty)) {
    for (const std::string& name : node.outputs) {
      if (!name.empty()) builder.allocate_value(name, row_major_order(graph.shape(name).size()));
    }
    return;
  }
  // Something from nothing, as in a sum over an empty axis, is left to the reference.
  const bool regular = node.has_output(0) && (node.is("Concat") || (node.has_input(0) && !is_empty(node.inputs[0])));
  if (!regular || std::ranges::none_of(kFamilies, [&](auto lower) { return lower(builder, layer, call); })) {
    lower_to_host_call(builder, call);
  }
}

/// What is left of the layer works in place: only nodes that write a buffer of their own have anything behind them.
void lower_remainder(PlanBuilder& builder, const Layer& layer) {
  if (layer.bias.empty() && layer.residual.empty() && layer.activation.op == ScalarOp::Identity) return;
  const View result = builder.view(layer.node.outputs[0]);
  for (const std::string& addend : {layer.bias, layer.residual}) {
    if (!addend.empty()) builder.pointwise({ScalarOp::Add}, {result, builder.view(addend)}, result);
  }
  if (layer.activation.op != ScalarOp::Identity) builder.pointwise(layer.activation, {result}, result);
}

/// Into buffers of their own, because a result may be a view of an input.
void lower_roundings(PlanBuilder& builder, const Layer& layer) {
  for (size_t index = 0; index < layer.roundings.size(); ++index) {
    if (layer.roundings[index].op == ScalarOp::Identity) continue;
    const std::string& name = layer.node.outputs[index];
    if (const auto quantization = builder.is_flexible() ? quantization_of(layer.roundings[index]) : std::nullopt) {
      builder.define(name, builder.quantized(builder.stored(name), *quantization));
      continue;
    }
    const View exact = builder.stored(name);
    builder.pointwise(layer.roundings[index], {exact}, builder.allocate_value(name, exact.axis_order()));
  }
}

}  // namespace

bool define_result(PlanBuilder& builder, const Node& node, const std::optional<View>& result) {
  if (result) builder.define(node.outputs[0], builder.reshape(*result, builder.graph().shape(node.outputs[0])));
  return result.has_value();
}

std::optional<View> take_bias(PlanBuilder& builder, Layer& layer) {
  const std::string name = layer.node.has_input(2) ? layer.node.inputs[2] : std::exchange(layer.bias, {});
  if (name.empty()) return std::nullopt;
  const View values = builder.view(name);
  return builder.dense(builder.reshape(values, {values.size()}), DataType::Float32, {0});
}

Epilogue take_epilogue(PlanBuilder& builder, Layer& layer, const View& output, const AxisOrder& order) {
  Epilogue epilogue{.bias = take_bias(builder, layer), .activation = std::exchange(layer.activation, {})};
  if (!layer.residual.empty()) {
    const View residual = builder.reshape(builder.stored(std::exchange(layer.residual, {})), output.shape);
    // Matrices have rank 3, and are no images.
    const bool is_readable =
        builder.takes_sliced_images() && output.rank() > 3 && residual.type == output.type && has_even_pixels(residual);
    epilogue.residual = is_readable ? residual : builder.dense(residual, output.type, order);
  }
  return epilogue;
}

Plan make_plan(const Graph& graph, const std::vector<Layer>& layers, Abilities abilities) {
  PlanBuilder builder(graph, layers, abilities);
  std::unordered_map<std::string, size_t> producers;
  for (size_t index = 0; index < layers.size(); ++index) {
    Layer layer = layers[index];
    builder.begin_layer(index);
    concerning(layer.node.describe(), [&] {
      lower_node(builder, layer);
      lower_remainder(builder, layer);
      lower_roundings(builder, layer);
      for (const Probe& probe : layer.probes) lower_probe(builder, probe);
    });
    for (const std::string& name : layer.node.outputs) producers[name] = index;
  }

  for (size_t index = 0; index < graph.outputs.size(); ++index) {
    // Reformatting an output counts towards the layer that made it.
    builder.begin_layer(producers[graph.outputs[index]]);
    builder.bind_output(index);
  }
  return std::move(builder).finish();
}

}  // namespace tandem
