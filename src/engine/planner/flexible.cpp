// Convolutions that read and write their tensors as they lie, in float16 or int8.

#include "engine/planner/lowering.h"

namespace tandem {
namespace {

/// A longer sum could overflow 32 bits.
constexpr int64_t kMaxInt8Depth = (int64_t{1} << 31) / 128 / 128 - 1;

bool multiply_in_int8(PlanBuilder& builder, Convolution& convolution, const Tensor& weights, size_t channel_axis) {
  const int64_t channels = weights.shape()[channel_axis];
  if (!convolution.input.quantization || weights.size() / channels > kMaxInt8Depth) return false;
  std::optional<Int8Weights> found = as_int8(weights, channel_axis);
  if (!found) return false;

  for (float& scale : found->scales) scale *= convolution.input.quantization->scale;
  const Shape& kernel = convolution.window.kernel;
  const Shape shape{channels, convolution.input.shape[1] / convolution.groups, kernel[0], kernel[1]};
  convolution.weights = *builder.constant(found->steps).reshaped(shape);
  convolution.epilogue.scales = builder.constant(Tensor::from_floats({channels}, found->scales));
  return true;
}

View readable_input(PlanBuilder& builder, const Convolution& convolution, DataType type) {
  const View& input = convolution.input;
  const bool has_few_channels = convolution.groups == 1 && input.shape[1] <= Convolution::kFewChannels;
  if (input.type == type && has_even_pixels(input)) return input;
  if (has_few_channels && (input.type == type || input.type == DataType::Float32)) return input;
  return builder.dense(input, type, channels_last_order(4));
}

View placed_output(PlanBuilder& builder, const std::string& value, const AxisOrder& order, const Shape& shape) {
  const auto has_channels_innermost = [&](const View& slot) {
    const std::optional<View> images = slot.reshaped(shape);
    const std::optional<View> pixels = images ? as_pixels(*images) : std::nullopt;
    return pixels && pixels->strides[2] <= pixels->strides[1];
  };
  return *builder.place_value(value, builder.layout_for(value, order), has_channels_innermost).reshaped(shape);
}

}  // namespace

bool add_flexible(PlanBuilder& builder, Layer& layer, Convolution convolution, size_t channel_axis,
                  const AxisOrder& order) {
  const Node& node = layer.node;
  const Tensor* weights = builder.graph().constant(node.inputs[1]);
  if (!builder.is_flexible() || !convolution.is_common() || !weights || weights->type() != DataType::Float32)
    return false;
  const bool in_int8 = multiply_in_int8(builder, convolution, *weights, channel_axis);
  if (!in_int8 && (builder.working_type() != DataType::Float16 || !node.is("Conv"))) return false;

  const Shape shape = convolution.output.shape;
  convolution.input = readable_input(builder, convolution, in_int8 ? DataType::Int8 : DataType::Float16);
  convolution.output = placed_output(builder, node.outputs[0], order, shape);
  Epilogue& epilogue = convolution.epilogue;
  epilogue.bias = take_bias(builder, layer);
  epilogue.activation = std::exchange(layer.activation, {});
  if (!layer.residual.empty()) {
    const View residual = builder.reshape(builder.stored(std::exchange(layer.residual, {})), shape);
    epilogue.residual = has_even_pixels(residual)
                            ? residual
                            : builder.dense(residual, builder.stored_type(residual.type), channels_last_order(4));
  }
  builder.add(std::move(convolution));
  return true;
}

}  // namespace tandem
