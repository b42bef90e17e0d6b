// LRN is a reduction over windows of the padded channels, which are a view whose rows overlap.

#include "engine/planner/lowering.h"
#include "engine/planner/operands.h"

namespace tandem {
namespace {

View sums_of_squares(PlanBuilder& builder, const View& input, int64_t size) {
  const int64_t channels = input.shape[1];
  const int64_t before = std::min((size - 1) / 2, channels - 1);
  const int64_t after = std::min(size / 2, channels - 1);
  Shape shape = input.shape;
  shape[1] += before + after;
  const View padded = builder.allocate(builder.working_type(), shape, input.axis_order());
  const View zero = builder.constant(Tensor::scalar(0));
  builder.copy(zero, padded.sliced(1, 0, before));
  builder.copy(zero, padded.sliced(1, before + channels, after));
  builder.copy(input, padded.sliced(1, before, channels));

  View windows = padded.sliced(1, 0, channels);
  windows.shape.push_back(before + 1 + after);
  windows.strides.push_back(padded.strides[1]);
  // A square soon leaves the range of a half.
  const View sums = builder.allocate(DataType::Float32, input.shape, input.axis_order());
  builder.add(Reduction{{windows, with_unit_axes(sums, sums.rank())}, Reduction::Kind::SumSquare});
  return sums;
}

}  // namespace

bool lower_local_response(PlanBuilder& builder, Layer& layer, const Call& call) {
  const Node& node = layer.node;
  if (!node.is("LRN") || !is_floating(call.type(0))) return false;
  const auto scalar = [&](float value) { return builder.constant(Tensor::scalar(value)); };
  const View input = builder.view(node.inputs[0]);
  const int64_t size = node.get<int64_t>("size");
  const View sums = sums_of_squares(builder, input, size);
  const std::vector affine{sums, scalar(node.get_float("alpha", 1e-4F) / static_cast<float>(size)),
                           scalar(node.get_float("bias", 1))};
  const View result = builder.allocate_value(node.outputs[0], input.axis_order());

  // Nearly every model has this exponent, and two square roots are far cheaper than a power.
  constexpr float kUsualBeta = 0.75F;
  const float beta = node.get_float("beta", kUsualBeta);
  if (beta == kUsualBeta) {
    const View root = builder.allocate(DataType::Float32, sums.shape, sums.axis_order());
    builder.pointwise({ScalarOp::MulAdd}, affine, sums, {ScalarOp::Sqrt});
    builder.pointwise({ScalarOp::Sqrt}, {sums}, root);
    builder.pointwise({ScalarOp::Mul}, {sums, root}, sums);
  } else {
    builder.pointwise({ScalarOp::MulAdd}, affine, sums);
    builder.pointwise({ScalarOp::Pow}, {sums, scalar(beta)}, sums);
  }
  builder.pointwise({ScalarOp::Div}, {input, sums}, result);
  return true;
}

}  // namespace tandem
