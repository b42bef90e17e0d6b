// Most movement is no work at all, only another view of the same buffer.

#include <algorithm>

#include "engine/planner/lowering.h"
#include "graph/ops/indexing.h"
#include "graph/ops/movement.h"
#include "graph/ops/reshaping.h"

namespace tandem {
namespace {

View concatenate(PlanBuilder& builder, const Call& call) {
  std::vector<View> parts;
  parts.reserve(call.input_count());
  for (const std::string& name : call.node.inputs) parts.push_back(builder.stored(name));
  const AxisOrder order = order_like(builder, parts, call.rank(0));
  View layout = builder.layout_for(call.node.outputs[0], order);
  const auto is_like_first = [&](const View& part) { return part.has_format_of(parts[0]); };
  if (!layout.quantization && parts[0].quantization && std::ranges::all_of(parts, is_like_first))
    layout = dense_view(*parts[0].quantization, layout.shape, order);

  const Slots::Room& room = builder.slots().room_for(builder, call.node, layout);
  for (size_t i = 0; i < parts.size(); ++i) builder.copy(parts[i], room.parts[i]);
  return room.whole;
}

/// Defines every part, and returns the first.
View split(PlanBuilder& builder, const Call& call, const View& input) {
  const size_t axis = call.axis(0);
  const std::vector<Value> parts = find_op(call.node)->infer(call);
  int64_t start = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const int64_t length = (*parts[i].shape)[axis];
    builder.define(call.node.outputs[i], input.sliced(axis, start, length));
    start += length;
  }
  return builder.stored(call.node.outputs[0]);
}

View slice(const Call& call, View view) {
  const std::vector<AxisRange> ranges = slice_ranges(call);
  for (size_t axis = 0; axis < ranges.size(); ++axis) {
    view = view.sliced(axis, ranges[axis].start, ranges[axis].count, ranges[axis].step);
  }
  return view;
}

/// Each axis gets one of stride 0 before it, which counts the repeats.
View tile(const Call& call, const View& input) {
  const std::vector<int64_t> repeats = call.list(1);
  View tiled{input.buffer, input.type, {}, {}, input.offset, input.quantization};
  for (size_t axis = 0; axis < input.rank(); ++axis) {
    tiled.shape.insert(tiled.shape.end(), {repeats[axis], input.shape[axis]});
    tiled.strides.insert(tiled.strides.end(), {0, input.strides[axis]});
  }
  return tiled;
}

/// The node's result as a view, which may still need the node's output shape.
std::optional<View> moved(PlanBuilder& builder, const Call& call) {
  const Node& node = call.node;
  View input = builder.stored(node.inputs[0]);
  if (only_reshapes(node)) return input;
  if (node.is("Transpose")) return input.permuted(transpose_permutation(call));
  if (node.is("Slice")) return slice(call, input);
  if (node.is("Split")) return split(builder, call, input);
  if (node.is("Expand")) return input.broadcast_to(builder.graph().shape(node.outputs[0]));
  if (node.is("Tile")) return tile(call, input);
  if (node.is("DepthToSpace") || node.is("SpaceToDepth")) {
    const BlockShuffle shuffle = block_shuffle_of(call);
    return builder.reshape(input, shuffle.split).permuted(shuffle.permutation);
  }
  if (node.is("Gather") && call.is_constant(1) && call.tensor(1).size() == 1) {
    const size_t axis = call.axis(0);
    return input.sliced(axis, resolve_index(call.tensor(1).integer(0), input.shape[axis]), 1);
  }
  return std::nullopt;
}

}  // namespace

bool lower_movement(PlanBuilder& builder, Layer& layer, const Call& call) {
  if (!layer.node.is("Concat")) return define_result(builder, layer.node, moved(builder, call));
  builder.define(layer.node.outputs[0], concatenate(builder, call));
  return true;
}

}  // namespace tandem
