#include "engine/planner/lowering.h"
#include "graph/ops/matrix.h"

namespace tandem {
namespace {

/// Brings an operand, which ends in its two matrix axes, into the form that MatrixProduct asks for.
View as_stack(PlanBuilder& builder, const View& operand, Shape batch, bool may_stay_float32) {
  const int64_t count = element_count(batch);
  const View matrix = operand.permuted({operand.rank() - 2, operand.rank() - 1});
  const bool shared = operand.size() == matrix.size();
  const Shape stacked{count, matrix.shape[0], matrix.shape[1]};
  batch.insert(batch.end(), matrix.shape.begin(), matrix.shape.end());
  const View stack = shared ? builder.reshape(matrix, {1, stacked[1], stacked[2]})
                            : builder.reshape(operand.broadcast_to(batch), stacked);

  const AxisOrder column_major{0, 2, 1};
  const AxisOrder order =
      !stack.is_dense({0, 1, 2}) && stack.is_dense(column_major) ? column_major : row_major_order(3);
  const bool packed = may_stay_float32 && builder.is_constant(stack) && stack.is_dense(order);
  return builder.dense(stack, packed ? DataType::Float32 : builder.working_type(), order).broadcast_to(stacked);
}

View matrix_operand(PlanBuilder& builder, const Node& node, size_t input) {
  const View view = builder.view(node.inputs[input]);
  if (view.rank() == 1) return builder.reshape(view, input == 0 ? Shape{1, view.size()} : Shape{view.size(), 1});
  return node.is("Gemm") && node.get_flag(input == 0 ? "transA" : "transB") ? view.permuted({1, 0}) : view;
}

/// Whether a Gemm is a product plus at most one value per column.
bool is_plain(const Call& call, int64_t columns) {
  if (call.node.get_float("alpha", 1) != 1) return false;
  return !call.has(2) || (call.node.get_float("beta", 1) == 1 && call.rank(2) > 0 && call.shape(2).back() == columns &&
                          element_count(call.shape(2)) == columns);
}

void add_gemm_terms(PlanBuilder& builder, const Node& node, const View& product) {
  const auto factor = [&](std::string_view name) { return builder.constant(Tensor::scalar(node.get_float(name, 1))); };
  builder.pointwise({ScalarOp::Mul}, {product, factor("alpha")}, product);
  if (node.has_input(2))
    builder.pointwise({ScalarOp::MulAdd}, {builder.view(node.inputs[2]), factor("beta"), product}, product);
}

/// As a convolution over images of one pixel.
bool add_in_int8(PlanBuilder& builder, Layer& layer, const Call& call, const ProductSizes& sizes) {
  const Node& node = layer.node;
  const View left = builder.stored(node.inputs[0]);
  if (!left.quantization || !call.is_constant(1) || call.rank(1) != 2 || node.get_flag("transA")) return false;
  const int64_t rows = left.size() / sizes.depth;
  const Convolution convolution{.input = builder.reshape(left, {rows, sizes.depth, 1, 1}),
                                .output = {.shape = {rows, sizes.columns, 1, 1}},
                                .window = Convolution::one_pixel()};
  return add_flexible(builder, layer, convolution, node.get_flag("transB") ? 0 : 1,
                      row_major_order(builder.graph().shape(node.outputs[0]).size()));
}

}  // namespace

bool lower_product(PlanBuilder& builder, Layer& layer, const Call& call) {
  const Node& node = layer.node;
  if ((!node.is("Gemm") && !node.is("MatMul")) || !is_floating(call.type(0))) return false;
  ProductSizes sizes = product_sizes(call);
  const bool plain = is_plain(call, sizes.columns);
  if (plain && add_in_int8(builder, layer, call, sizes)) return true;

  View left = matrix_operand(builder, node, 0);
  const View right = matrix_operand(builder, node, 1);
  // Against a single matrix, a stack of matrices is one tall matrix.
  if (right.size() == sizes.depth * sizes.columns) {
    sizes.rows *= element_count(std::exchange(sizes.batch, {}));
    left = builder.reshape(left, {sizes.rows, sizes.depth});
  }

  const View result =
      builder.allocate_value(node.outputs[0], row_major_order(builder.graph().shape(node.outputs[0]).size()));
  const View output = *result.reshaped({element_count(sizes.batch), sizes.rows, sizes.columns});
  MatrixProduct product{as_stack(builder, left, sizes.batch, false), as_stack(builder, right, sizes.batch, true),
                        output};

  if (plain) product.epilogue = take_epilogue(builder, layer, output, row_major_order(3));
  builder.add(std::move(product));
  if (!plain) add_gemm_terms(builder, node, result);
  return true;
}

}  // namespace tandem
