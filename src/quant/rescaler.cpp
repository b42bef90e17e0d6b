#include "quant/rescaler.h"

#include <algorithm>

#include "graph/ops/normalization.h"
#include "graph/ops/window.h"
#include "passes/rewriter.h"

namespace tandem::quant {
namespace {

std::vector<float> reciprocals(std::vector<float> factors) {
  for (float& factor : factors) factor = 1 / factor;
  return factors;
}

/// The input that a node which weighs multiplies by.
size_t weights_input(const Graph& graph, const Node& node) { return graph.constant(node.inputs[0]) ? 0 : 1; }

/// A Mul that gives the gate its old input. That overflows as before, and does no harm, since the gate is flat there.
Node undoing(Graph& graph, Node& gate, float factor) {
  const Value input = graph.value(gate.inputs[0]);
  const std::string name = graph.add_value(gate.name + "/restored", input);
  const std::string constant = graph.add_constant(gate.name + "/factor", Tensor::scalar(factor).cast(input.type));
  return {.name = name,
          .op = "Mul",
          .inputs = {std::exchange(gate.inputs[0], name), constant},
          .outputs = {name},
          .origins = gate.origins};
}

}  // namespace

void Rescaler::divide(const Region& region, const Factors& factors) {
  for (const auto& [name, indices] : region.members) {
    Factors own;
    own.reserve(indices.size());
    for (const size_t index : indices) own.push_back(factors[index]);
    Node& producer = graph_.nodes[uses_.producer(name).value()];
    if (name == producer.outputs[0]) multiply_result(producer, reciprocals(own));
    for (const size_t reader : uses_.consumers(name)) make_up_for_operand(graph_.nodes[reader], own);
    divided_.push_back(name);
  }
}

void Rescaler::multiply_result(Node& node, const Factors& factors) {
  if (role_of(graph_, uses_, node, grain_) != Role::Passes) {
    multiply(node, weights_input(graph_, node), node.is("Div") ? reciprocals(factors) : factors);
    multiply(node, 2, factors);
  } else if (node.is_any_of({"Add", "Concat", "Max", "Min", "Sub", "Sum"})) {
    for (size_t input = 0; input < node.inputs.size(); ++input) multiply(node, input, factors);
  } else if (node.is("Pad") && grain_ == Grain::Tensor) {
    multiply(node, 2, factors);
  }
}

void Rescaler::make_up_for_operand(Node& node, const Factors& factors) {
  const Role role = role_of(graph_, uses_, node, grain_);
  if (role == Role::Normalizes) {
    node.attributes.insert_or_assign("epsilon", node.get_float("epsilon", kDefaultEpsilon) / factors[0] / factors[0]);
    changed_.insert(&node);
  } else if (role == Role::Gates) {
    gates_[&node] = factors[0];
    changed_.insert(&node);
  } else if (role == Role::Weighs) {
    multiply(node, weights_input(graph_, node), node.is("Div") ? reciprocals(factors) : factors, Side::Operand);
    constexpr size_t kMean = 3;
    if (node.is("BatchNormalization")) multiply(node, kMean, reciprocals(factors));
  }
}

void Rescaler::multiply(Node& node, size_t input, const Factors& factors, Side side) {
  const Tensor* constant = node.has_input(input) ? graph_.constant(node.inputs[input]) : nullptr;
  if (!constant) return;
  std::vector<float> elements = constant->to_floats();
  if (factors.size() == 1 || constant->rank() == 1) {
    for (size_t at = 0; at < elements.size(); ++at) elements[at] *= factors[factors.size() == 1 ? 0 : at];
  } else {
    for_each_kernel(node, constant->shape(), [&](int64_t result, int64_t operand, int64_t first, int64_t count) {
      const float factor = factors[side == Side::Result ? result : operand];
      for (float& element : std::span(elements).subspan(first, count)) element *= factor;
    });
  }
  // Another node may have the same constant.
  node.inputs[input] = graph_.add_constant(fmt::format("{}/rescaled_{}", node.name, input),
                                           Tensor::from_floats(constant->shape(), elements).cast(constant->type()));
  changed_.insert(&node);
}

std::vector<Origin> Rescaler::finish() && {
  std::unordered_map<std::string, std::string> new_names;
  for (const std::string& name : divided_) new_names[name] = graph_.add_value(name + "/rescaled", graph_.value(name));
  for (Node& node : graph_.nodes) rename_values(node, new_names);
  std::vector<Origin> origins;
  for (const Node* node : changed_) std::ranges::copy(node->origins, std::back_inserter(origins));

  std::vector<Node> nodes;
  for (Node& node : graph_.nodes) {
    if (const auto gate = gates_.find(&node); gate != gates_.end())
      nodes.push_back(undoing(graph_, node, gate->second));
    nodes.push_back(std::move(node));
  }
  graph_.nodes = std::move(nodes);
  return origins;
}

}  // namespace tandem::quant
