#include <algorithm>

#include "engine/planner/lowering.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/normalization.h"
#include "graph/ops/quantization.h"

namespace tandem {
namespace {

/// Builds a node's result out of element-wise steps, in the layout of its inputs.
class Steps {
 public:
  Steps(PlanBuilder& builder, Layer& layer, const Call& call) : builder_(builder), layer_(layer), call_(call) {}

  void function(ScalarFunction function) {
    const bool is_real = function.op >= ScalarOp::Clip && function.op < ScalarOp::Add;
    if (is_real && !call_.node.is("Erf") && !is_floating(call_.type(0)))
      refuse("ONNX defines it for real numbers, and its input is {}. Cast that to float32.", to_string(call_.type(0)));
    const size_t count = call_.node.is("Clip") ? 1 : call_.input_count();
    if (std::cmp_equal(count, operand_count(function.op)) && !call_.node.is("Mean")) {
      one_step(function, count);
      return;
    }
    const View result = allocate_result();
    builder_.copy(input(0), result);
    for (size_t i = 1; i < count; ++i) builder_.pointwise(function, {result, input(i)}, result);
    if (call_.node.is("Mean")) builder_.pointwise({ScalarOp::Div}, {result, scalar(static_cast<float>(count))}, result);
  }

  void cast() {
    const DataType type = builder_.graph().value(output_name()).type;
    // Between floating types there is nothing to do: every operation converts as it reads.
    if (is_floating(type) && input(0).type == builder_.working_type()) {
      builder_.define(output_name(), input(0));
    } else {
      builder_.copy(input(0), allocate_result());
    }
  }

  void clip_by_tensors() {
    const View result = allocate_result();
    builder_.copy(input(0), result);
    if (call_.has(1)) builder_.pointwise({ScalarOp::Max}, {result, shaped(1, {})}, result);
    if (call_.has(2)) builder_.pointwise({ScalarOp::Min}, {result, shaped(2, {})}, result);
  }

  void scale_and_shift(const ChannelAffine& affine) {
    Shape channels(call_.rank(0) - 1, 1);
    channels[0] = call_.shape(0)[1];
    const View scale = builder_.constant(Tensor::from_floats(channels, affine.scale));
    const View shift = builder_.constant(Tensor::from_floats(channels, affine.shift));
    one_step({ScalarOp::MulAdd}, 1, {scale, shift});
  }

  void quantize() {
    const Shape parameters = quantization_parameter_shape(call_);
    const View result = allocate_result();
    const auto [least, greatest] = quantized_range(result.type);
    const View steps = exact_like(result);
    builder_.pointwise({ScalarOp::Div}, {input(0), shaped(1, parameters)}, steps);
    builder_.pointwise({ScalarOp::Round}, {steps}, steps);
    builder_.pointwise({ScalarOp::Add}, {steps, zero_point(parameters)}, result, {ScalarOp::Clip, least, greatest});
  }

  void dequantize() {
    const Shape parameters = quantization_parameter_shape(call_);
    const View result = allocate_result();
    const View steps = exact_like(result);
    builder_.pointwise({ScalarOp::Sub}, {input(0), zero_point(parameters)}, steps);
    builder_.pointwise({ScalarOp::Mul}, {steps, shaped(1, parameters)}, result);
  }

  /// The steps are the same bytes to the graph, which counts them, and to us, who know what they stand for.
  void relabel(Quantization quantization) {
    View steps = builder_.stored(call_.node.inputs[0]);
    if (call_.node.is("QuantizeLinear")) {
      steps = builder_.quantized(steps, quantization);
      steps.quantization.reset();
    } else {
      steps.quantization = quantization;
    }
    builder_.define(output_name(), steps);
  }

 private:
  /// On the node's first `count` inputs and then on `constants`.
  void one_step(ScalarFunction function, size_t count, const std::vector<View>& constants = {}) {
    const auto is_float32 = [&](const std::string& name) {
      return builder_.graph().value(name).type == DataType::Float32;
    };
    const auto names = std::span(call_.node.inputs).first(count);
    const bool may_be_quantized = is_float32(output_name()) && std::ranges::all_of(names, is_float32);

    std::vector<View> operands;
    for (const std::string& name : names)
      operands.push_back(may_be_quantized ? builder_.stored(name) : builder_.view(name));
    operands.insert(operands.end(), constants.begin(), constants.end());
    const View result = may_be_quantized
                            ? builder_.place_value(output_name(), builder_.layout_for(output_name(), order()),
                                                   [](const View&) { return true; })
                            : allocate_result();
    builder_.pointwise(function, operands, result, std::exchange(layer_.activation, {}));
  }

  const std::string& output_name() const { return call_.node.outputs[0]; }
  View input(size_t index) { return builder_.view(call_.node.inputs[index]); }
  View shaped(size_t index, const Shape& shape) { return builder_.reshape(input(index), shape); }
  View scalar(float value) { return builder_.constant(Tensor::scalar(value)); }
  View zero_point(const Shape& parameters) { return call_.has(2) ? shaped(2, parameters) : scalar(0); }
  /// Room for whole numbers that a half could not hold.
  View exact_like(const View& view) { return builder_.allocate(DataType::Float32, view.shape, view.axis_order()); }

  AxisOrder order() {
    std::vector<View> inputs;
    for (const std::string& name : call_.node.reads()) inputs.push_back(builder_.stored(name));
    return order_like(builder_, inputs, builder_.graph().shape(output_name()).size());
  }
  View allocate_result() { return builder_.allocate_value(output_name(), order()); }

  PlanBuilder& builder_;
  Layer& layer_;
  const Call& call_;
};

}  // namespace

bool lower_pointwise(PlanBuilder& builder, Layer& layer, const Call& call) {
  const Node& node = layer.node;
  Steps steps(builder, layer, call);
  if (node.is(kRoundToHalf) && builder.view(node.inputs[0]).type == DataType::Float16) {
    builder.define(node.outputs[0], builder.view(node.inputs[0]));
  } else if (const std::optional<ScalarFunction> function = scalar_function_of(call)) {
    steps.function(*function);
  } else if (node.is("Cast") || node.is("CastLike")) {
    steps.cast();
  } else if (node.is("Clip")) {
    steps.clip_by_tensors();
  } else if (const auto symmetric = builder.is_flexible() ? symmetric_quantization(call) : std::nullopt) {
    steps.relabel(*symmetric);
  } else if (node.is("QuantizeLinear")) {
    steps.quantize();
  } else if (node.is("DequantizeLinear")) {
    steps.dequantize();
  } else if (const auto affine = node.is("BatchNormalization") ? batch_norm_affine(call) : std::nullopt) {
    steps.scale_and_shift(*affine);
  } else {
    return false;
  }
  return true;
}

}  // namespace tandem
