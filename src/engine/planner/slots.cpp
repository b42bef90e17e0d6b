#include "engine/planner/slots.h"

#include <algorithm>

#include "engine/planner/plan_builder.h"
#include "graph/ops/movement.h"
#include "graph/ops/reshaping.h"

namespace tandem {
namespace {

/// Past this many layers between a value and its last concatenation, it is copied.
constexpr int kMaxDepth = 64;

AxisOrder inverse(const AxisOrder& permutation) {
  AxisOrder result(permutation.size());
  for (size_t axis = 0; axis < permutation.size(); ++axis) result[permutation[axis]] = axis;
  return result;
}

}  // namespace

Slots::Slots(const std::vector<Layer>& layers) {
  for (const Layer& layer : layers) {
    const Node& node = layer.node;
    for (size_t input = 0; input < node.inputs.size(); ++input) {
      Readers& readers = readers_[node.inputs[input]];
      if (!readers.chosen || !readers.chosen->is("Concat")) readers = {readers.count, &node, input};
      ++readers.count;
    }
    ++readers_[layer.residual].count;
    // A result that is rounded or looked at must be a view of its own shape.
    const bool is_rounded =
        std::ranges::any_of(layer.roundings, [](auto each) { return each.op != ScalarOp::Identity; });
    if (is_rounded) ++readers_[node.outputs[0]].count;
    for (const Probe& probe : layer.probes) {
      for (const std::string& name : probe.values) ++readers_[name].count;
    }
  }
}

// NOLINTBEGIN(misc-no-recursion): bounded by kMaxDepth.
std::optional<View> Slots::find(PlanBuilder& builder, const std::string& value, const View& layout) {
  const auto found = readers_.find(value);
  if (found == readers_.end() || found->second.chosen == nullptr || depth_ == kMaxDepth) return std::nullopt;
  ++depth_;
  std::optional<View> slot = follow(builder, found->second, layout);
  --depth_;
  return slot;
}

std::optional<View> Slots::follow(PlanBuilder& builder, const Readers& readers, const View& layout) {
  const Node& reader = *readers.chosen;
  if (reader.is("Concat")) {
    const View whole = builder.layout_for(reader.outputs[0], layout.axis_order());
    if (!whole.has_format_of(layout)) return std::nullopt;
    return room_for(builder, reader, whole).parts[readers.input];
  }
  if (readers.count > 1 || readers.input > 0) return std::nullopt;

  if (reader.is("Transpose")) {
    const AxisOrder permutation = transpose_permutation(Call(builder.graph(), reader));
    const std::optional<View> slot = find(builder, reader.outputs[0], layout.permuted(permutation));
    return slot ? std::optional(slot->permuted(inverse(permutation))) : std::nullopt;
  }
  if (!only_reshapes(reader)) return std::nullopt;
  const std::optional<View> reshaped = layout.reshaped(builder.graph().shape(reader.outputs[0]));
  const std::optional<View> slot = reshaped ? find(builder, reader.outputs[0], *reshaped) : std::nullopt;
  return slot ? slot->reshaped(layout.shape) : std::nullopt;
}

const Slots::Room& Slots::room_for(PlanBuilder& builder, const Node& concat, const View& layout) {
  const std::string& name = concat.outputs[0];
  if (rooms_.contains(name)) return rooms_.at(name);
  if (std::optional<Room> room = shuffled_room(builder, concat, layout)) return rooms_[name] = std::move(*room);

  const std::optional<View> slot = find(builder, name, layout);
  Room room{slot ? *slot : builder.allocate(layout)};
  const size_t axis = Call(builder.graph(), concat).axis(0);
  int64_t start = 0;
  for (const std::string& part : concat.inputs) {
    const int64_t length = builder.graph().shape(part)[axis];
    room.parts.push_back(room.whole.sliced(axis, start, length));
    start += length;
  }
  return rooms_[name] = std::move(room);
}
// NOLINTEND(misc-no-recursion)

const Node* Slots::only_reader(const Node& node) const {
  const auto found = readers_.find(node.outputs[0]);
  return found != readers_.end() && found->second.count == 1 && found->second.input == 0 ? found->second.chosen
                                                                                         : nullptr;
}

/// A channel shuffle with a group for each part only interleaves them.
std::optional<Slots::Room> Slots::shuffled_room(PlanBuilder& builder, const Node& concat, const View& layout) {
  const Graph& graph = builder.graph();
  const Node* split = only_reader(concat);
  const Node* swap = split && split->is("Reshape") ? only_reader(*split) : nullptr;
  if (!swap || !swap->is("Transpose") || layout.rank() != 4 || std::ranges::count(graph.outputs, concat.outputs[0]) > 0)
    return std::nullopt;

  const auto groups = std::ssize(concat.inputs);
  Shape part = layout.shape;
  part[1] /= groups;
  const Shape grouped{part[0], groups, part[1], part[2], part[3]};
  const AxisOrder swapped{0, 2, 1, 3, 4};
  const auto is_group = [&](const std::string& name) { return graph.shape(name) == part; };
  if (graph.shape(split->outputs[0]) != grouped || transpose_permutation(Call(graph, *swap)) != swapped ||
      !std::ranges::all_of(concat.inputs, is_group)) {
    return std::nullopt;
  }

  const View shuffled = builder.allocate(layout);
  Room room{shuffled.reshaped(graph.shape(swap->outputs[0]))->permuted(swapped)};
  for (int64_t group = 0; group < groups; ++group) room.parts.push_back(shuffled.sliced(1, group, part[1], groups));
  return room;
}

}  // namespace tandem
