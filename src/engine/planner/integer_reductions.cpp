// Reductions of integers are rare and small, so they need no kernel: element-wise steps fold each axis in halves.

#include "engine/planner/lowering.h"
#include "engine/planner/operands.h"

namespace tandem {
namespace {

/// Overwrites `terms`, and returns the part of it that has the result.
View fold(PlanBuilder& builder, ScalarOp join, View terms, const std::vector<size_t>& axes) {
  for (const size_t axis : axes) {
    for (int64_t length = terms.shape[axis]; length > 1; length = terms.shape[axis]) {
      const int64_t half = length / 2;
      const View first = terms.sliced(axis, 0, half);
      builder.pointwise({join}, {first, terms.sliced(axis, length - half, half)}, first);
      terms = terms.sliced(axis, 0, length - half);
    }
  }
  return terms;
}

/// In a buffer of its own, with the shape of the first operand.
View mapped(PlanBuilder& builder, ScalarOp op, const std::vector<View>& operands) {
  const View result = builder.allocate(DataType::Int64, operands[0].shape, operands[0].axis_order());
  builder.pointwise({op}, operands, result);
  return result;
}

View number(PlanBuilder& builder, int64_t value) { return builder.constant(Tensor::from_ints({}, {value})); }

std::optional<View> reduce(PlanBuilder& builder, ReduceOp op, const View& input, const std::vector<size_t>& axes) {
  const auto joined = [&](ScalarOp join) {
    return fold(builder, join, mapped(builder, ScalarOp::Identity, {input}), axes);
  };
  switch (op) {
    case ReduceOp::Sum: return joined(ScalarOp::Add);
    case ReduceOp::Max: return joined(ScalarOp::Max);
    case ReduceOp::Min: return joined(ScalarOp::Min);
    case ReduceOp::Prod: return joined(ScalarOp::Mul);
    case ReduceOp::L1: return fold(builder, ScalarOp::Add, mapped(builder, ScalarOp::Abs, {input}), axes);
    case ReduceOp::SumSquare: return fold(builder, ScalarOp::Add, mapped(builder, ScalarOp::Mul, {input, input}), axes);
    case ReduceOp::Mean: {
      const View sums = joined(ScalarOp::Add);
      return mapped(builder, ScalarOp::Div, {sums, number(builder, input.size() / sums.size())});
    }
    default: return std::nullopt;
  }
}

/// The least or the greatest of the positions that hold the extreme.
View find_extreme(PlanBuilder& builder, const Call& call, const View& input) {
  const size_t axis = call.axis(0);
  const int64_t length = input.shape[axis];
  const bool last = call.node.get_flag("select_last_index");
  const View extreme = *reduce(builder, call.node.is("ArgMax") ? ReduceOp::Max : ReduceOp::Min, input, {axis});
  const View found = mapped(builder, ScalarOp::Equal, {input, extreme});
  const View positions = with_unit_axes(counting(builder, length), 1, input.rank() - 1 - axis);
  builder.pointwise({ScalarOp::Where}, {found, positions, number(builder, last ? 0 : length)}, found);
  return fold(builder, last ? ScalarOp::Max : ScalarOp::Min, found, {axis});
}

}  // namespace

bool lower_integer_reduction(PlanBuilder& builder, Layer& layer, const Call& call) {
  const Node& node = layer.node;
  const std::optional<ReduceOp> op = reduce_op_of(node);
  if (is_floating(call.type(0)) || (!op && !node.is_any_of({"ArgMax", "ArgMin"}))) return false;
  const View input = builder.view(node.inputs[0]);
  const std::optional<View> result =
      op ? reduce(builder, *op, input, reduced_axes(call)) : find_extreme(builder, call, input);
  return result && define_result(builder, node, in_type(builder, *result, builder.graph().value(node.outputs[0]).type));
}

}  // namespace tandem
