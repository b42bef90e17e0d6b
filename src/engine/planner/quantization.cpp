#include "engine/planner/quantization.h"

#include <algorithm>
#include <ranges>

#include "graph/ops/quantization.h"
#include "graph/ops/reshaping.h"

namespace tandem {
namespace {

/// Whether rounding the layer's inputs is the same as rounding its outputs.
bool commutes_with_rounding(const Node& node) {
  if (node.is("MaxPool")) return !node.has_output(1);
  return only_reshapes(node) ||
         node.is_any_of({"Concat", "DepthToSpace", "Slice", "SpaceToDepth", "Split", "Transpose"});
}

/// What the readers of each value agree on. One that needs the value as it is asks for nothing.
class Demands {
 public:
  void add(const std::string& value, const std::optional<Quantization>& demand) {
    const auto [entry, is_new] = agreed_.try_emplace(value, demand);
    if (entry->second != demand) entry->second.reset();
  }
  void overrule(const std::string& value, const std::optional<Quantization>& demand) { agreed_[value] = demand; }

  std::optional<Quantization> on_all(const std::vector<std::string>& values) {
    const std::optional<Quantization> first = agreed_[values.front()];
    const bool alike = std::ranges::all_of(values, [&](const std::string& value) { return agreed_[value] == first; });
    return alike ? first : std::nullopt;
  }

  Quantizations agreements() const {
    Quantizations found;
    for (const auto& [value, demand] : agreed_) {
      if (demand) found.emplace(value, *demand);
    }
    return found;
  }

 private:
  std::unordered_map<std::string, std::optional<Quantization>> agreed_;
};

/// Fills `steps`, unless a weight is no whole number of them.
bool count_steps(std::span<const float> weights, float scale, std::span<int8_t> steps) {
  // The roundings behind a weight of 127 steps come to less than this.
  constexpr float kSlack = 1e-4F;
  for (size_t i = 0; i < weights.size(); ++i) {
    const float exact = weights[i] / scale;
    const float whole = std::rint(exact);
    const bool is_step = std::abs(exact - whole) <= kSlack && whole >= -128 && whole <= 127;
    if (!is_step) return false;
    steps[i] = static_cast<int8_t>(whole);
  }
  return true;
}

/// The weight of the largest magnitude nearly always has 127 steps. It has fewer under a scale for the whole tensor.
std::optional<float> find_scale(std::span<const float> weights, std::span<int8_t> steps) {
  const float extreme = std::ranges::max(weights, {}, [](float weight) { return std::abs(weight); });
  if (extreme == 0) return 1.0F;
  for (int tried = 127; tried >= 0; --tried) {
    const float scale = extreme / static_cast<float>(tried > 0 ? tried : -128);
    if (count_steps(weights, scale, steps)) return scale;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Quantization> symmetric_quantization(const Call& call) {
  const Node& node = call.node;
  if (!is_q_or_dq(node) || node.get_flag("block_size")) return std::nullopt;
  const auto is_one_number = [&](size_t input) { return call.is_constant(input) && call.tensor(input).size() == 1; };
  const bool is_centred = !call.has(2) || (is_one_number(2) && call.tensor(2).real(0) == 0);
  if (!is_one_number(1) || !is_centred) return std::nullopt;

  DataType steps = call.type(0);
  DataType numbers = find_op(node)->infer(call).front().type;
  if (node.is("QuantizeLinear")) std::swap(steps, numbers);
  if (steps != DataType::Int8 || numbers != DataType::Float32) return std::nullopt;
  std::optional<Quantization> found =
      quantization_of({ScalarOp::RoundToInt8, static_cast<float>(call.tensor(1).real(0))});
  if (found) found->ties_to_even = true;
  return found;
}

std::optional<Quantization> quantization_of(ScalarFunction rounding) {
  // Kernels multiply by the inverse.
  const float scale = rounding.alpha;
  if (rounding.op != ScalarOp::RoundToInt8 || scale <= 0 || !std::isnormal(1 / scale)) return std::nullopt;
  return Quantization{scale};
}

Quantizations wanted_quantizations(const Graph& graph, const std::vector<Layer>& layers) {
  Demands demands;
  for (const std::string& name : graph.outputs) demands.add(name, {});
  for (const Layer& layer : std::views::reverse(layers)) {
    const Node& node = layer.node;
    for (const Probe& probe : layer.probes) {
      for (const std::string& name : probe.values) demands.add(name, {});
    }
    for (size_t index = 0; index < layer.roundings.size(); ++index) {
      const ScalarFunction rounding = layer.roundings[index];
      if (rounding.op != ScalarOp::Identity) demands.overrule(node.outputs[index], quantization_of(rounding));
    }

    std::optional<Quantization> demand;
    if (node.is("QuantizeLinear")) demand = symmetric_quantization(Call(graph, node));
    if (commutes_with_rounding(node)) demand = demands.on_all(node.outputs);
    for (const std::string& name : node.reads()) demands.add(name, graph.is_activation(name) ? demand : std::nullopt);
    for (const std::string& name : {layer.bias, layer.residual}) demands.add(name, {});
  }
  return demands.agreements();
}

std::optional<Int8Weights> as_int8(const Tensor& weights, size_t axis) {
  const int64_t channels = weights.shape()[axis];
  const int64_t run = element_count(std::span(weights.shape()).subspan(axis + 1));
  const int64_t depth = weights.size() / channels;
  const std::span<const float> elements = weights.elements<float>();

  Int8Weights result{Tensor(DataType::Int8, {channels, depth})};
  std::vector<float> filter(depth);
  for (int64_t channel = 0; channel < channels; ++channel) {
    for (int64_t done = 0; done < depth; done += run)
      std::ranges::copy(elements.subspan(done * channels + channel * run, run), filter.begin() + done);
    const std::optional<float> scale =
        find_scale(filter, result.steps.elements<int8_t>().subspan(channel * depth, depth));
    if (!scale) return std::nullopt;
    result.scales.push_back(*scale);
  }
  return result;
}

}  // namespace tandem
