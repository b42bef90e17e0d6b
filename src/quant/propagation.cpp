#include "quant/propagation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "graph/ops/elementwise.h"
#include "graph/ops/normalization.h"
#include "graph/ops/reshaping.h"
#include "quant/histogram.h"
#include "quant/op_ranges.h"
#include "quant/weights.h"

namespace tandem::quant {
namespace {

/// The range of a tensor that has no scale. It spreads through all arithmetic.
constexpr float kOpen = INFINITY;

class Propagation {
 public:
  explicit Propagation(Graph& graph) : graph_(graph), uses_(graph) {}

  void forward(bool may_estimate) {
    for (const Node& node : graph_.nodes) {
      if (find_op(node) == nullptr || !node.has_input(0) || !graph_.is_activation(node.outputs[0])) continue;
      if (keeps_range(node)) {
        for (const std::string& name : node.outputs)
          offer(name, node.is("Concat") ? widest_input(node) : range(node, 0));
      } else if (may_estimate && !graph_.scales.contains(node.outputs[0])) {
        offer(node.outputs[0], bound_of(node));
      }
    }
  }

  void backward(bool may_estimate) {
    for (const Node& node : graph_.nodes | std::views::reverse) {
      if (!node.has_output(0) || !node.has_input(0)) continue;
      const float result = range(node.outputs[0]);
      const std::string& x = node.inputs[0];
      if (node.is("Concat")) {
        for (const std::string& name : node.inputs) offer(name, result);
      } else if (only_reshapes(node) || node.is_any_of({"Cast", "DepthToSpace", "Pad", "SpaceToDepth", "Transpose"}) ||
                 // What saturates on the way into these would not have come out anyway.
                 ((node.is_any_of({"Clip", "MaxPool", "Relu", "Resize", "Slice"}) || only_copies(node)) &&
                  uses_.sole_consumer(x))) {
        offer(x, result);
      } else if (may_estimate) {
        estimate_inputs(node, result);
      }
    }
  }

 private:
  float range(const std::string& name) const {
    if (const Tensor* constant = graph_.constant(name)) return largest_magnitude(constant->to_floats());
    const auto found = graph_.scales.find(name);
    return found == graph_.scales.end() ? kOpen : found->second * kLargestInt8;
  }
  float range(const Node& node, size_t input) const { return range(node.inputs[input]); }

  float widest_input(const Node& node) const {
    return std::ranges::max(node.inputs | std::views::transform([&](const std::string& name) { return range(name); }));
  }

  void offer(const std::string& name, float its_range) {
    const float scale = its_range / kLargestInt8;
    if (graph_.is_activation(name) && std::isnormal(scale)) graph_.scales.try_emplace(name, scale);
  }

  float bound_of(const Node& node) const {
    const Call call(graph_, node);
    const float x = range(node, 0);
    if (node.is_any_of({"Cos", "HardSigmoid", "Sigmoid", "Sin", "Softmax", "Tanh"})) return 1;
    if (node.is_any_of({"Abs", "HardSwish", "LeakyRelu", "Neg", "PRelu", "Relu", "Swish"})) return x;
    if (node.is_any_of({"Max", "Min"})) return widest_input(node);
    if (node.is("Add") || node.is("Sub")) return x + range(node, 1);
    if (node.is("Mul")) return x * range(node, 1);
    if (node.is("Div") && call.is_constant(1) && call.tensor(1).size() == 1)
      return x / std::abs(static_cast<float>(call.scalar(1)));
    if (const auto clip = node.is("Clip") ? scalar_function_of(call) : std::nullopt)
      return std::min(x, std::max(std::abs(clip->alpha), std::abs(clip->beta)));
    if (const auto affine = node.is("BatchNormalization") ? batch_norm_affine(call) : std::nullopt)
      return x * largest_magnitude(affine->scale) + largest_magnitude(affine->shift);
    if (node.is("Conv") || node.is("ConvTranspose"))
      return x * gain_of(node) + (node.has_input(2) ? range(node, 2) : 0);
    return kOpen;
  }

  /// For a convolution that only copies or averages. With weights of both signs the bound would be far too wide.
  float gain_of(const Node& node) const {
    if (!output_channel_axis(graph_, node)) return kOpen;
    const Tensor& tensor = *graph_.constant(node.inputs[1]);
    const std::vector<float> weights = tensor.to_floats();
    if (std::ranges::min(weights) < 0) return kOpen;
    // The taps of a deconvolution land on different places.
    if (node.is("ConvTranspose")) return std::ranges::max(weights);
    float gain = 0;
    for_each_channel_run(tensor.shape(), 0, [&](int64_t, int64_t first, int64_t count) {
      gain = std::max(gain, std::reduce(weights.begin() + first, weights.begin() + first + count));
    });
    return gain;
  }

  bool only_copies(const Node& node) const {
    if (!node.is("Conv") || !output_channel_axis(graph_, node) || node.has_input(2)) return false;
    const Tensor weights = graph_.constant(node.inputs[1])->cast(DataType::Float32);
    return std::ranges::all_of(weights.elements<float>(), [](float weight) { return weight == 0 || weight == 1; }) &&
           gain_of(node) == 1;
  }

  void estimate_inputs(const Node& node, float result) {
    const std::string& x = node.inputs[0];
    if (node.is_any_of({"HardSwish", "LeakyRelu", "PRelu"})) offer(x, std::max(result, reach_of(node).value_or(0)));
    if (node.is_any_of({"HardSigmoid", "Sigmoid", "Tanh"}) && uses_.sole_consumer(x))
      offer(x, reach_of(node).value_or(kOpen));
    for (size_t input = 0; node.inputs.size() == 2 && input < 2; ++input) {
      const std::string& term = node.inputs[input];
      const std::string& other = node.inputs[1 - input];
      if (const std::optional<float> reach = reach_of_gate(graph_, uses_, node, input))
        offer(term, std::max(result, *reach));
      if (!node.is_any_of({"Add", "Max", "Min", "Sub", "Sum"})) continue;
      if (graph_.is_activation(other)) offer(term, range(other));
      offer(term, result);
    }
  }

  Graph& graph_;
  Uses uses_;
};

}  // namespace

void propagate_scales(Graph& graph) {
  Propagation propagation(graph);
  // Backwards first: a pool that has a scale of its own behind it may well have a narrower range than its input.
  for (int round = 0; round < 2; ++round) {
    propagation.backward(false);
    propagation.forward(false);
  }
}

void estimate_scales(Graph& graph) {
  propagate_scales(graph);
  Propagation propagation(graph);
  for (int round = 0; round < 2; ++round) {
    propagation.forward(true);
    propagation.backward(true);
  }
  propagation.forward(true);
}

}  // namespace tandem::quant
