#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "graph/ops/elementwise.h"
#include "graph/ops/quantization.h"
#include "passes/passes.h"
#include "quant/op_ranges.h"
#include "quant/qdq.h"

namespace tandem::quant {
namespace {

/// ONNX Runtime has its own of both.
bool is_foreign_q_or_dq(const Node& node) { return !node.domain.empty() && is_q_or_dq({.op = node.op}); }

bool computes_with_integers(const Node& node) {
  return node.op.starts_with("QLinear") || node.op == "QGemm" ||
         node.is_any_of({"ConvInteger", "DynamicQuantizeLinear", "MatMulInteger"});
}

[[noreturn]] void refuse_integers(const Node& node) {
  refuse(
      "{} works with quantized integers, and only pairs of QuantizeLinear and DequantizeLinear can be taken out. "
      "Quantize the model in the QDQ format with real inputs and outputs, or start from the model in float32.",
      node.describe());
}

struct Interval {
  float low;
  float high;
};

/// The reals that a QuantizeLinear can express, for each of its scales.
std::vector<Interval> intervals_of(const Graph& graph, const Node& quantize) {
  const Call call(graph, quantize);
  if (call.is_variable(1) || call.is_variable(2)) refuse("its scale is computed at run time. Make it a constant.");
  const auto [least, greatest] = quantized_range(graph.value(quantize.outputs[0]).type);
  std::vector<Interval> intervals;
  for (int64_t at = 0; at < call.tensor(1).size(); ++at) {
    const auto scale = static_cast<float>(call.tensor(1).real(at));
    const float zero = call.has(2) ? static_cast<float>(call.tensor(2).real(at)) : 0;
    if (!std::isnormal(scale) || scale < 0) invalid("its scale is {}, and must be positive. Export it again.", scale);
    intervals.push_back({(least - zero) * scale, (greatest - zero) * scale});
  }
  if (intervals.empty()) invalid("it has no scale. Export it again.");
  return intervals;
}

class Removal {
 public:
  explicit Removal(Graph& graph)
      : graph_(graph), uses_(graph), never_negative_(graph.inputs.begin(), graph.inputs.end()) {}

  size_t run() {
    for (Node& node : graph_.nodes) {
      if (computes_with_integers(node)) refuse_integers(node);
      if (is_foreign_q_or_dq(node))
        refuse("{} is of the domain '{}'. Quantize the model with ONNX's own ops.", node.describe(), node.domain);
      if (node.is("QuantizeLinear")) {
        if (!graph_.is_folded(node)) require_only_dequantized(node);
        concerning(node.describe(), [&] { graph_.is_folded(node) ? restore_weights(node) : replace_quantize(node); });
      } else if (node.is("DequantizeLinear") && !graph_.is_folded(node)) {
        if (!graph_.is_activation(node.inputs[0])) refuse_integers(node);
        become(node, "Identity");
        graph_.scales[node.outputs[0]] = graph_.scales.at(node.inputs[0]);
      }
      note_sign(node);
    }
    return inexact_;
  }

 private:
  static void become(Node& node, const std::string& op) {
    node.op = op;
    node.inputs.resize(1);
    node.attributes.clear();
  }

  void require_only_dequantized(const Node& quantize) const {
    if (uses_.is_output(quantize.outputs[0]) || !graph_.is_activation(quantize.inputs[0])) refuse_integers(quantize);
    for (const size_t reader : uses_.consumers(quantize.outputs[0])) {
      if (!graph_.nodes[reader].is("DequantizeLinear")) refuse_integers(graph_.nodes[reader]);
    }
  }

  /// TensorRT quantizes the weights anew, so it gets them unrounded, but clipped as in training.
  void restore_weights(const Node& quantize) {
    const Call call(graph_, quantize);
    const std::vector<Interval> intervals = intervals_of(graph_, quantize);
    const Shape strides = broadcast_strides(quantization_parameter_shape(call), call.rank(0));
    std::vector<float> weights = call.tensor(0).to_floats();
    for_each_index(call.shape(0), [&](const Shape& index, int64_t at) {
      const auto [low, high] = intervals[offset_of(index, strides)];
      weights[at] = std::clamp(weights[at], low, high);
    });
    for (const size_t reader : uses_.consumers(quantize.outputs[0])) {
      if (!graph_.nodes[reader].is("DequantizeLinear")) continue;
      Value& value = graph_.values.at(graph_.nodes[reader].outputs[0]);
      value.constant = Tensor::from_floats(call.shape(0), weights).cast(value.type);
    }
  }

  void replace_quantize(Node& node) {
    const std::vector<Interval> intervals = intervals_of(graph_, node);
    const float low = std::ranges::min(intervals, {}, &Interval::low).low;
    const float high = std::ranges::max(intervals, {}, &Interval::high).high;
    const auto own = static_cast<float>(graph_.constant(node.inputs[1])->real(0));
    const bool is_like_int8 = intervals.size() == 1 && high == own * kLargestInt8 && low == own * (-kLargestInt8 - 1);
    if (!is_like_int8) ++inexact_;
    const float scale = is_like_int8 ? own : std::max(-low, high) / kLargestInt8;

    const std::string x = node.inputs[0];
    graph_.values.at(node.outputs[0]).type = graph_.value(x).type;
    graph_.scales[node.outputs[0]] = scale;
    // Quantizers drop a ReLU or a Clip whose work the saturation does. Only a clip makes a range of whole numbers.
    constexpr float kWidestClip = 20;
    const float span = std::round(high - low);
    if (span <= kWidestClip && std::abs(high - low - span) < 1e-5F * span && !is_bounded(x)) {
      become(node, "Clip");
      const float floor = std::round(2 * low) / 2;
      for (const float bound : {floor, floor + span})
        node.inputs.push_back(
            graph_.add_constant(node.name + "_bound", Tensor::scalar(bound).cast(graph_.value(x).type)));
    } else if (low == 0 && !never_negative_.contains(x)) {
      become(node, "Relu");
    } else {
      become(node, "Identity");
      graph_.scales[x] = std::max(graph_.scales[x], scale);
    }
  }

  /// Whether its range may be a round one with no clip having been dropped.
  bool is_bounded(const std::string& name) const {
    const std::optional<size_t> producer = uses_.producer(name);
    return !producer || keeps_range(graph_.nodes[*producer]) ||
           graph_.nodes[*producer].is_any_of({"Clip", "HardSigmoid", "Sigmoid", "Softmax", "Tanh"});
  }

  void note_sign(const Node& node) {
    const auto is_listed = [&](const std::string& name) {
      return !graph_.is_activation(name) || never_negative_.contains(name);
    };
    const auto clip = node.is("Clip") ? scalar_function_of(Call(graph_, node)) : std::nullopt;
    if (node.is_any_of({"Abs", "Exp", "HardSigmoid", "Relu", "Sigmoid", "Softmax"}) || (clip && clip->alpha >= 0) ||
        (keeps_range(node) && std::ranges::all_of(node.inputs, is_listed))) {
      never_negative_.insert(node.outputs.begin(), node.outputs.end());
    }
  }

  Graph& graph_;
  Uses uses_;
  /// The inputs count, since no ReLU can have been dropped before them.
  std::unordered_set<std::string> never_negative_;
  size_t inexact_ = 0;
};

}  // namespace

bool is_quantized(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [](const Node& node) {
    return is_q_or_dq(node) || is_foreign_q_or_dq(node) || computes_with_integers(node);
  });
}

size_t take_out_quantization(Graph& graph) {
  const size_t inexact = Removal(graph).run();
  remove_dead_nodes(graph);
  remove_identities(graph);
  remove_final_identities(graph);
  remove_dead_nodes(graph);
  return inexact;
}

}  // namespace tandem::quant
