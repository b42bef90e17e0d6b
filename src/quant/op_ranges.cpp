#include "quant/op_ranges.h"

#include <algorithm>
#include <cmath>

#include "graph/ops/elementwise.h"
#include "graph/ops/reshaping.h"

namespace tandem::quant {

bool keeps_range(const Node& node) {
  return only_reshapes(node) ||
         node.is_any_of({"AveragePool", "Cast", "Concat", "DepthToSpace", "Expand", "Gather", "GlobalAveragePool",
                         "GlobalMaxPool", "MaxPool", "Pad", "ReduceMax", "ReduceMean", "ReduceMin", "Resize", "Slice",
                         "SpaceToDepth", "Split", "Tile", "Transpose"});
}

std::optional<float> reach_of(const Node& node) {
  if (node.is_any_of({"Sigmoid", "Swish"})) return 6 / std::abs(node.get_float("alpha", 1));
  if (node.is("Tanh") || node.is("HardSwish")) return 3;
  if (!node.is("HardSigmoid")) return std::nullopt;
  const float middle = node.get_float("beta", 0.5F);
  return std::max(std::abs(middle), std::abs(1 - middle)) / std::abs(node.get_float("alpha", 0.2F));
}

std::optional<float> reach_of_gate(const Graph& graph, const Uses& uses, const Node& node, size_t input) {
  const std::optional<size_t> producer = node.is("Mul") ? uses.producer(node.inputs[1 - input]) : std::nullopt;
  if (!producer) return std::nullopt;
  const Node& gate = graph.nodes[*producer];
  return gate.is_any_of({"HardSigmoid", "Sigmoid"}) && gate.inputs[0] == node.inputs[input] ? reach_of(gate)
                                                                                            : std::nullopt;
}

bool may_overflow(const Graph& graph, const Uses& uses, const std::string& name) {
  const std::optional<size_t> reader = uses.sole_consumer(name);
  if (!reader) return false;
  const Node& node = graph.nodes[*reader];
  const auto clip = node.is("Clip") ? scalar_function_of(Call(graph, node)) : std::nullopt;
  return clip ? std::max(-clip->alpha, clip->beta) < kLargestHalf : node.is_any_of({"HardSigmoid", "Sigmoid", "Tanh"});
}

}  // namespace tandem::quant
