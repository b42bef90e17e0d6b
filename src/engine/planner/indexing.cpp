// Gathers and scatters by indices that the model computes, and TopK, which makes such indices.

#include "graph/ops/indexing.h"

#include <algorithm>

#include "engine/planner/lowering.h"
#include "engine/planner/operands.h"

namespace tandem {
namespace {

/// With `count` axes from `first` on moved to the front.
View leading_with(const View& view, size_t first, size_t count) {
  AxisOrder order = row_major_order(view.rank());
  std::ranges::stable_partition(order, [&](size_t axis) { return axis >= first && axis < first + count; });
  return view.permuted(order);
}

/// Lines the data and the node's indices up with the picks.
Indexing indexing_of(PlanBuilder& builder, const Call& call, const View& data, const View& picks) {
  const Node& node = call.node;
  const size_t index_rank = call.rank(1);
  const View indices = builder.dense(builder.view(node.inputs[1]), DataType::Int64, row_major_order(index_rank));
  Indexing step{.picks = picks, .subject = node.describe()};
  if (node.is("Gather")) {
    const size_t axis = call.axis(0);
    step.table = with_unit_axes(leading_with(data, axis, 1), 1 + axis, index_rank);
    step.indices = with_unit_axes(with_unit_axes(indices, index_rank, data.rank() - axis), 0, axis);
  } else if (node.is_any_of({"GatherElements", "ScatterElements"})) {
    const size_t axis = call.axis(0);
    View reached = data;
    reached.shape = picks.shape;
    reached.shape[axis] = data.shape[axis];
    step.table = with_unit_axes(leading_with(reached, axis, 1), 1 + axis);
    step.indices = with_unit_axes(indices, index_rank);
  } else {
    const size_t batch_axes = node.get_int("batch_dims", 0);
    const size_t width = indices.shape.back();
    step.table = with_unit_axes(leading_with(data, batch_axes, width), width + batch_axes, index_rank - 1 - batch_axes);
    step.indices = with_unit_axes(indices, index_rank - 1, data.rank() - batch_axes - width);
  }
  return step;
}

View gather(PlanBuilder& builder, const Call& call, const View& data) {
  const Shape& shape = builder.graph().shape(call.node.outputs[0]);
  const AxisOrder order =
      shape.size() == data.rank() ? order_like(builder, {data}, data.rank()) : row_major_order(shape.size());
  const View result = builder.allocate(data.type, shape, order);
  builder.add(indexing_of(builder, call, data, result));
  return result;
}

View scatter(PlanBuilder& builder, const Call& call, const View& data) {
  const ScalarOp join = scatter_op(call.node);
  const DataType stored = builder.stored_type(call.type(0));
  const DataType widest = is_floating(stored) ? DataType::Float32 : DataType::Int64;
  const View result = builder.allocate(join == ScalarOp::Identity ? stored : widest, data.shape,
                                       order_like(builder, {data}, data.rank()));
  builder.copy(data, result);
  if (element_count(call.shape(2)) > 0) {
    Indexing step =
        indexing_of(builder, call, result, in_type(builder, builder.view(call.node.inputs[2]), result.type));
    step.scatter = join;
    builder.add(std::move(step));
  }
  return in_type(builder, result, stored);
}

std::optional<View> top_k(PlanBuilder& builder, const Call& call, const View& data) {
  const bool fits_int32 = data.type == DataType::Int32 || size_of(data.type) < sizeof(int32_t);
  if (!is_floating(data.type) && !fits_int32) return std::nullopt;
  const View input = is_floating(data.type) ? data : in_type(builder, data, DataType::Int32);
  const Shape& shape = builder.graph().shape(call.node.outputs[0]);
  const AxisOrder layout = order_like(builder, {input}, input.rank());
  const View values = builder.allocate(input.type, shape, layout);
  const View positions = builder.allocate(DataType::Int64, shape, layout);

  AxisOrder order = row_major_order(input.rank());
  std::ranges::stable_partition(order, [&](size_t axis) { return axis != call.axis(-1); });
  builder.add(Ranking{input.permuted(order), values.permuted(order), positions.permuted(order),
                      call.node.get_flag("largest", true)});
  if (call.node.has_output(1)) builder.define(call.node.outputs[1], positions);
  return in_type(builder, values, data.type);
}

}  // namespace

bool lower_indexing(PlanBuilder& builder, Layer& layer, const Call& call) {
  const Node& node = layer.node;
  const auto data = [&] { return builder.view(node.inputs[0]); };
  if (node.is_any_of({"Gather", "GatherElements", "GatherND"}))
    return define_result(builder, node, gather(builder, call, data()));
  if (node.is_any_of({"ScatterElements", "ScatterND"}))
    return define_result(builder, node, scatter(builder, call, data()));
  return node.is("TopK") && define_result(builder, node, top_k(builder, call, data()));
}

}  // namespace tandem
