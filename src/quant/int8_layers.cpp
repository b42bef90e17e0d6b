#include "quant/int8_layers.h"

#include <algorithm>

#include "quant/weights.h"

namespace tandem::quant {
namespace {

std::vector<std::string> activations_among(const Graph& graph, std::vector<std::string> names) {
  std::erase_if(names, [&](const std::string& name) { return !graph.is_activation(name); });
  return names;
}

}  // namespace

bool has_int8_form(const Graph& graph, const Layer& layer) {
  if (layer.node.device == Device::Dla) return !layer.node.is("Softmax");
  return output_channel_axis(graph, layer.node).has_value();
}

std::vector<std::string> int8_inputs(const Graph& graph, const Layer& layer) {
  std::vector<std::string> names = layer.node.inputs;
  if (layer.node.device != Device::Dla) names.resize(1);
  names.push_back(layer.residual);
  return activations_among(graph, std::move(names));
}

std::vector<std::string> int8_outputs(const Graph& graph, const Layer& layer) {
  return layer.node.device == Device::Dla ? activations_among(graph, layer.node.outputs) : std::vector<std::string>();
}

std::vector<std::string> int8_tensors(const Graph& graph, const Layer& layer) {
  std::vector<std::string> names = int8_inputs(graph, layer);
  std::ranges::move(int8_outputs(graph, layer), std::back_inserter(names));
  return names;
}

bool lacks_scale(const Graph& graph, const Layer& layer) {
  return std::ranges::any_of(int8_tensors(graph, layer),
                             [&](const std::string& name) { return !graph.scales.contains(name); });
}

void settle_precisions(Graph& graph, std::span<Layer> layers) {
  for (Layer& layer : layers) {
    Precision& precision = layer.node.precision;
    if (precision == Precision::Int8 && (!has_int8_form(graph, layer) || lacks_scale(graph, layer)))
      precision = layer.node.device == Device::Dla ? Precision::Fp16 : Precision::Fp32;
    for (const size_t member : layer.members) graph.nodes[member].precision = precision;
  }
}

}  // namespace tandem::quant
