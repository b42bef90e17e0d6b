#include "quant/sensitivity.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "graph/ops/elementwise.h"
#include "graph/ops/movement.h"
#include "graph/ops/window.h"
#include "passes/passes.h"
#include "passes/rewriter.h"
#include "quant/op_ranges.h"

namespace tandem::quant {
namespace {

using Gains = std::vector<double>;

double mean_of(const Gains& gains) {
  return std::reduce(gains.begin(), gains.end()) / static_cast<double>(gains.size());
}

/// One for each of `count` positions along an axis.
Gains gains_along(const Sensitivity& sensitivity, size_t axis, int64_t count) {
  const bool fits = sensitivity.axis == axis && std::ssize(sensitivity.gains) == count;
  return fits ? sensitivity.gains : Gains(count, mean_of(sensitivity.gains));
}

class BackwardPass {
 public:
  explicit BackwardPass(const Graph& graph) : graph_(graph), uses_(graph) {}

  std::unordered_map<std::string, Sensitivity> run() && {
    for (const std::string& name : graph_.outputs) add(name, {});
    for (const Node& node : graph_.nodes | std::views::reverse) {
      const bool is_known = is_transparent(graph_, node) && found_.contains(node.outputs[0]);
      const Call call(graph_, node);
      if (is_known && node.is("Concat") && call.axis(0) == found_.at(node.outputs[0]).axis) {
        deal_out(call);
        continue;
      }
      for (size_t input = 0; input < node.inputs.size(); ++input) {
        if (!graph_.is_activation(node.inputs[input])) continue;
        Sensitivity sensitivity = is_known ? gains_through(call, input) : Sensitivity();
        std::tie(sensitivity.low, sensitivity.high) = is_known ? bounds_for(node, input) : kEverything;
        add(node.inputs[input], std::move(sensitivity));
      }
    }
    return std::move(found_);
  }

 private:
  static constexpr std::pair<float, float> kEverything{-INFINITY, INFINITY};

  void add(const std::string& name, Sensitivity more) {
    const auto [entry, is_new] = found_.try_emplace(name, more);
    if (is_new) return;
    Sensitivity& sum = entry->second;
    if (sum.gains.size() < more.gains.size()) std::swap(sum, more);
    std::ranges::transform(sum.gains, gains_along(more, sum.axis, std::ssize(sum.gains)), sum.gains.begin(),
                           std::plus());
    sum.low = std::min(sum.low, more.low);
    sum.high = std::max(sum.high, more.high);
  }

  bool only_gates_its_input(const Node& gate) const {
    const std::optional<size_t> reader = uses_.sole_consumer(gate.outputs[0]);
    return reader && graph_.nodes[*reader].is("Mul") &&
           other_operand(graph_.nodes[*reader], gate.outputs[0]) == gate.inputs[0];
  }

  std::pair<float, float> bounds_for(const Node& node, size_t input) const {
    if (const std::optional<float> reach = reach_of_gate(graph_, uses_, node, input)) return {-*reach, INFINITY};
    // Small probabilities are told apart, and ranked.
    if (node.is("Sigmoid") && !only_gates_its_input(node)) return kEverything;
    if (const std::optional<float> reach = reach_of(node))
      return {-*reach, node.is_any_of({"HardSwish", "Swish"}) ? INFINITY : *reach};
    if (node.is("Relu")) return {0, INFINITY};
    if (const auto clip = node.is("Clip") ? scalar_function_of(Call(graph_, node)) : std::nullopt)
      return {std::min(clip->alpha, 0.0F), std::max(clip->beta, 0.0F)};
    return kEverything;
  }

  /// Each input of a Concat gets its part of the result's gains.
  void deal_out(const Call& call) {
    const std::string& result = call.node.outputs[0];
    const size_t axis = call.axis(0);
    const Gains all = gains_along(found_.at(result), axis, graph_.shape(result)[axis]);
    auto first = all.begin();
    for (const std::string& name : call.node.inputs) {
      const auto end = first + graph_.shape(name)[axis];
      if (graph_.is_activation(name)) add(name, {{first, end}, axis});
      first = end;
    }
  }

  Sensitivity gains_through(const Call& call, size_t input) const {
    const Node& node = call.node;
    const Sensitivity& result = found_.at(node.outputs[0]);
    const Shape& shape = call.shape(input);
    const Shape& result_shape = graph_.shape(node.outputs[0]);
    if (node.is_any_of({"Conv", "ConvTranspose"}) && input == 0 && call.is_constant(1))
      return through_convolution(call, result);
    if (node.is("Transpose")) return {result.gains, shape.empty() ? 0 : transpose_permutation(call)[result.axis]};
    if (shape == result_shape && shape.size() > 1) {
      if (const auto affine = channel_affine(graph_, node, node.inputs[input])) {
        Gains gains = gains_along(result, 1, shape[1]);
        for (size_t channel = 0; channel < gains.size(); ++channel)
          gains[channel] *= std::pow(affine->scale[channel], 2);
        return {gains, 1};
      }
    }
    const bool keeps_axis =
        !shape.empty() && shape.size() == result_shape.size() && shape[result.axis] == result_shape[result.axis];
    Sensitivity passed = keeps_axis ? result : Sensitivity{{mean_of(result.gains)}};
    // A ReLU stops about every other error, and a sigmoid is nowhere steeper than a quarter.
    for (double& gain : passed.gains) {
      if (node.is_any_of({"Clip", "Relu"})) gain /= 2;
      if (node.is_any_of({"HardSigmoid", "Sigmoid"})) gain /= 16;
    }
    return passed;
  }

  Sensitivity through_convolution(const Call& call, const Sensitivity& result) const {
    const Shape& result_shape = graph_.shape(call.node.outputs[0]);
    const Gains behind = gains_along(result, 1, result_shape[1]);
    const std::vector<float> weights = call.tensor(1).to_floats();
    // With a stride, a value meets only some of the taps.
    const double share = call.node.is("Conv") ? 1 / static_cast<double>(element_count(window_of(call).strides)) : 1;
    Gains gains(call.shape(0)[1]);
    for_each_kernel(call.node, call.shape(1), [&](int64_t output, int64_t input, int64_t first, int64_t count) {
      for (const double weight : std::span(weights).subspan(first, count))
        gains[input] += share * behind[output] * weight * weight;
    });
    return {gains, 1};
  }

  const Graph& graph_;
  Uses uses_;
  std::unordered_map<std::string, Sensitivity> found_;
};

}  // namespace

std::unordered_map<std::string, Sensitivity> sensitivities(const Graph& graph) { return BackwardPass(graph).run(); }

}  // namespace tandem::quant
