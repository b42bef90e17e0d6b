#include "backends/dla/emulator.h"

#include <algorithm>

#include "graph/ops/elementwise.h"
#include "graph/ops/reshaping.h"
#include "quant/weights.h"

namespace tandem::emulator {
namespace {

/// Whether the layer only picks among its inputs, so that it keeps their format.
bool only_selects(const Node& node) {
  return only_reshapes(node) || node.is_any_of({"Concat", "MaxPool", "Relu", "Slice", "Split", "Transpose"});
}

bool is_float32(const Graph& graph, const std::string& name) {
  return !name.empty() && graph.value(name).type == DataType::Float32;
}

/// Empty if they are halves already.
std::optional<Tensor> as_halves(const Tensor& tensor) {
  const std::span<const float> weights = tensor.elements<float>();
  if (std::ranges::all_of(weights, [](float weight) { return saturate_to_half(weight) == weight; }))
    return std::nullopt;
  Tensor rounded(DataType::Float32, tensor.shape());
  std::ranges::transform(weights, rounded.elements<float>().begin(),
                         [](float weight) { return saturate_to_half(weight); });
  return rounded;
}

/// Empty if they are in steps already. Finding the scale again may change its last bit.
std::optional<Tensor> as_steps(const Tensor& tensor, size_t axis) {
  Tensor rounded = quant::rounded_to_int8(tensor, axis);
  const auto is_same = [](float a, float b) { return std::abs(a - b) <= 0x1p-21F * std::abs(a); };
  if (std::ranges::equal(tensor.elements<float>(), rounded.elements<float>(), is_same)) return std::nullopt;
  return rounded;
}

class ActivationRounding {
 public:
  explicit ActivationRounding(Graph& graph) : graph_(graph) {}

  void add(Layer layer) {
    Node& node = layer.node;
    if (node.device == Device::Dla) {
      for (std::string& name : node.inputs) bring_in(node, name);
      bring_in(node, layer.residual);
      for (const std::string& name : node.outputs) layer.roundings.push_back(write(node, name));
      if (needs_table(node)) node.op += "Table";
    } else if (node.precision == Precision::Int8) {
      bring_in(node, node.inputs[0]);
      if (graph_.scales.contains(layer.residual)) bring_in(node, layer.residual);
    }
    layers_.push_back(std::move(layer));
  }

  std::vector<Layer> finish() && { return std::move(layers_); }

 private:
  bool is_rounded(const std::string& name) const { return is_float32(graph_, name) && graph_.is_activation(name); }

  ScalarFunction format_for(const Node& node, const std::string& name) const {
    const auto scale = graph_.scales.find(name);
    if (node.precision == Precision::Int8 && scale != graph_.scales.end())
      return {ScalarOp::RoundToInt8, scale->second};
    return {ScalarOp::SaturateToHalf};
  }

  void bring_in(const Node& node, std::string& name) {
    if (!is_rounded(name)) return;
    const ScalarFunction format = format_for(node, name);
    if (formats_[name] == format) return;
    const bool is_int8 = format.op == ScalarOp::RoundToInt8;
    const auto [entry, is_new] = copies_.try_emplace({name, is_int8});
    if (is_new) {
      entry->second = graph_.add_value(name + (is_int8 ? "_int8" : "_half"), graph_.value(name));
      formats_[entry->second] = format;
      Node copy{fmt::format("{} to {}", name, is_int8 ? "INT8" : "DLA"), "Identity", {name}, {entry->second}};
      copy.precision = is_int8 ? Precision::Int8 : Precision::Fp16;
      layers_.push_back({.node = std::move(copy), .roundings = {format}});
    }
    name = entry->second;
  }

  ScalarFunction write(const Node& node, const std::string& name) {
    if (!is_rounded(name)) return {};
    const ScalarFunction format = formats_[name] = format_for(node, name);
    const auto has_format = [&](const std::string& input) {
      return !is_float32(graph_, input) || formats_[input] == format;
    };
    return only_selects(node) && std::ranges::all_of(node.inputs, has_format) ? ScalarFunction() : format;
  }

  Graph& graph_;
  std::vector<Layer> layers_;
  std::unordered_map<std::string, ScalarFunction> formats_;     ///< Identity for a tensor that nothing has rounded.
  std::map<std::pair<std::string, bool>, std::string> copies_;  ///< By the tensor, and whether the copy is in INT8.
};

}  // namespace

void round_weights(Graph& graph) {
  // By the name of the weights and, for INT8, the axis of their channels.
  std::map<std::pair<std::string, std::optional<size_t>>, std::string> rounded_names;
  const auto round = [&](std::string& name, std::optional<size_t> axis) {
    if (!is_float32(graph, name) || !graph.constant(name)) return;
    const auto [entry, is_new] = rounded_names.try_emplace({name, axis}, name);
    if (is_new) {
      const std::optional<Tensor> rounded =
          axis ? as_steps(*graph.constant(name), *axis) : as_halves(*graph.constant(name));
      if (rounded) entry->second = graph.add_constant(name + (axis ? "_int8" : "_half"), *rounded);
    }
    name = entry->second;
  };

  for (Node& node : graph.nodes) {
    if (node.precision == Precision::Int8) {
      // Biases and the other constants have 16 bits or more.
      if (const std::optional<size_t> axis = quant::output_channel_axis(graph, node)) round(node.inputs[1], axis);
    } else if (node.device == Device::Dla && !node.is("Resize")) {
      // A Resize's constants say where to sample; the hardware does not compute with them.
      for (std::string& name : node.inputs) round(name, std::nullopt);
    }
  }
}

std::vector<Layer> round_activations(Graph& graph, std::vector<Layer> layers) {
  ActivationRounding rounding(graph);
  for (Layer& layer : layers) rounding.add(std::move(layer));
  return std::move(rounding).finish();
}

}  // namespace tandem::emulator
