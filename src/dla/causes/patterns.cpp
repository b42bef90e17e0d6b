#include "dla/causes/patterns.h"

#include <algorithm>
#include <ranges>

#include "graph/op.h"

namespace tandem::dla {
namespace {

bool transposes(const Node& node, const Shape& permutation) {
  const auto found = node.attributes.find("perm");
  return node.is("Transpose") && found != node.attributes.end() && found->second == Attribute(permutation);
}

/// Whether the node's inputs and outputs share a layout, whichever that is.
bool keeps_layout(const Node& node) {
  constexpr auto kOthers = std::to_array<std::string_view>(
      {"AveragePool", "BatchNormalization", "Conv", "ConvTranspose", "MatMul", "MaxPool", "Reshape", "Transpose"});
  return find_op(node) != nullptr && std::ranges::find(kOthers, node.op) == kOthers.end();
}

/// The tensors that are laid out as NHWC, going by the Transposes from and to NCHW around them.
/// Unlike `layout::channels_last_values`, on which rewrites rely, this also judges dynamic shapes.
std::unordered_set<std::string_view> channels_last_tensors(const Graph& graph) {
  std::unordered_set<std::string_view> names;
  for (const Node& node : graph.nodes) {
    if (transposes(node, {0, 2, 3, 1})) names.insert(node.outputs.begin(), node.outputs.end());
    if (transposes(node, {0, 3, 1, 2})) names.insert(node.inputs.begin(), node.inputs.end());
  }
  if (names.empty()) return names;

  const auto spread = [&](const std::vector<std::string>& from, const std::vector<std::string>& to) {
    if (std::ranges::none_of(from, [&](const std::string& name) { return names.contains(name); })) return;
    for (const std::string& name : to) {
      if (!name.empty() && graph.value(name).shape && graph.shape(name).size() == kNativeRank) names.insert(name);
    }
  };
  for (const Node& node : graph.nodes | std::views::reverse | std::views::filter(keeps_layout))
    spread(node.outputs, node.inputs);
  for (const Node& node : graph.nodes | std::views::filter(keeps_layout)) spread(node.inputs, node.outputs);
  return names;
}

}  // namespace

const std::vector<Pattern>& all_patterns() {
  static const std::vector<Pattern> patterns = {
      {.id = "channels-last",
       .description = "Tensors are NHWC, and the DLA works on NCHW.",
       .remedy = "Export the model as NCHW throughout, with no Transposes between its layers.",
       .rules = {"concat-axis", "shuffle-release", "scale-mode", "elementwise-broadcast", "resize-scales"}},
      {.id = "dense-layer",
       .description = "TensorRT reshapes around each Gemm and MatMul, on the GPU.",
       .remedy = "Write them as 1x1 convolutions, and keep the tensors between and behind them 4-D.",
       .rules = {"tensor-rank", "shuffle-batch", "shuffle-release", "shuffle-beside-slice", "dense-kernel"}},
  };
  return patterns;
}

Patterns::Patterns(const Graph& graph, const Network& network)
    : network_(network), channels_last_(channels_last_tensors(graph)) {}

const Pattern* Patterns::behind(const Layer& layer, std::string_view rule) const {
  const auto can_break = [&](const Pattern& pattern) { return std::ranges::count(pattern.rules, rule) > 0; };
  const Pattern& channels_last = all_patterns()[0];
  const Pattern& dense_layer = all_patterns()[1];
  if (can_break(channels_last) && follows_from_layout(layer)) return &channels_last;
  return can_break(dense_layer) && is_or_serves_dense_layer(layer) ? &dense_layer : nullptr;
}

bool Patterns::follows_from_layout(const Layer& layer) const {
  const bool is_refused_in_any_layout =
      (layer.kind == LayerKind::Concatenation && layer.axes.front() != 3) || layer.shuffling.reshapes;
  const auto is_nhwc = [&](const Operand* tensor) { return channels_last_.contains(tensor->name); };
  return !is_refused_in_any_layout && std::ranges::any_of(layer.activations(), is_nhwc);
}

bool Patterns::is_or_serves_dense_layer(const Layer& layer) const {
  if (layer.kind == LayerKind::FullyConnected) return true;
  const auto is_dense = [&](size_t index) { return network_.layers[index].kind == LayerKind::FullyConnected; };
  return std::ranges::any_of(layer.producers, is_dense) || std::ranges::any_of(layer.consumers, is_dense);
}

}  // namespace tandem::dla
