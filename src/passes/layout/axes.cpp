// Ops that work along some axes need each of those to be the outermost digit of one axis of the image.

#include <algorithm>
#include <functional>

#include "graph/ops/indexing.h"
#include "graph/ops/movement.h"
#include "graph/ops/sampling.h"
#include "passes/layout/conversion.h"

namespace tandem::layout {
namespace {

/// A layout in which the lengths of some axes are open.
class Frame {
 public:
  /// Empty if two of the axes would share a role, or if one that must be `alone` in its role is not.
  static std::optional<Frame> around(const Layout& layout, const Shape& shape, const std::vector<size_t>& open,
                                     bool alone) {
    Frame frame(*by_axis(layout, shape), open);
    std::vector<Role> taken;
    for (const size_t axis : open) {
      const Role role = frame.axes_[axis].empty() ? frame.free_role(axis) : frame.axes_[axis].front().role;
      if (std::ranges::count(taken, role) > 0) return std::nullopt;
      frame.axes_[axis] = {{shape[axis], limits::kElements, taken.emplace_back(role)}};
    }
    if (alone && std::ranges::any_of(open, [&](size_t axis) { return frame.step(axis) > 1; })) return std::nullopt;
    return frame;
  }

  Role role(size_t axis) const { return axes_[axis].front().role; }

  /// How far apart neighbours along an open axis are in the image.
  int64_t step(size_t axis) const { return image_shape(joined(axes_))[role(axis)] / axes_[axis].front().size; }

  Layout layout(const Shape& shape) const {
    std::vector<Layout> axes = axes_;
    for (const size_t axis : open_) axes[axis].front().size = shape[axis];
    return compacted(joined(axes));
  }

 private:
  Frame(std::vector<Layout> axes, std::vector<size_t> open) : axes_(std::move(axes)), open_(std::move(open)) {}

  /// An axis of length 1 has no digit to tell its role.
  Role free_role(size_t axis) const {
    if (axis == 0 && axes_.size() > 1) return N;
    for (const Role role : {C, H, W}) {
      const auto has_it = [&](const Layout& digits) { return std::ranges::count(digits, role, &Digit::role) > 0; };
      if (axes_.size() <= kImageRank && std::ranges::none_of(axes_, has_it)) return role;
    }
    return C;
  }

  std::vector<Layout> axes_;
  std::vector<size_t> open_;
};

/// It leaves the second and third axes alone in their roles, which the standard layout does not past rank 4.
Layout last_axes_joined(const Shape& shape) {
  std::vector<Role> roles{N, C, H};
  roles.resize(shape.size(), W);
  return with_roles(shape, roles);
}

std::optional<Frame> frame_for(const Conversion& c, const std::vector<size_t>& open, bool alone) {
  const auto has_layout = [&](const std::string& name) {
    return !c.sketch.value(name).constant && c.images.known_layout(name);
  };
  const auto found = c.node.is("Concat") ? std::ranges::find_if(c.node.inputs, has_layout) : c.node.inputs.end();
  const std::string& model = found == c.node.inputs.end() ? c.node.inputs[0] : *found;
  const Shape& shape = c.sketch.shape(model);
  for (const Layout& layout : {c.images.layout_for(model), standard(shape), last_axes_joined(shape)}) {
    if (std::optional<Frame> frame = Frame::around(layout, shape, open, alone)) return frame;
  }
  return std::nullopt;
}

std::string input_image(Conversion& c, const Frame& frame, size_t input = 0) {
  return c.images.image(c.node.inputs[input], frame.layout(c.call.shape(input)));
}

bool give(Conversion& c, const Frame& frame, const std::string& image, size_t output = 0) {
  const std::string& name = c.node.outputs[output];
  c.images.hold_as_image(name, image, frame.layout(c.sketch.shape(name)));
  return true;
}

std::vector<size_t> axes_where(size_t rank, const std::function<bool(size_t)>& holds) {
  std::vector<size_t> axes = axes_between(0, rank);
  std::erase_if(axes, std::not_fn(holds));
  return axes;
}

bool convert_concat(Conversion& c) {
  const size_t axis = c.call.axis(0);
  const auto is_empty = [&](const std::string& name) { return element_count(c.sketch.shape(name)) == 0; };
  if (std::ranges::any_of(c.node.inputs, is_empty)) return false;
  const Frame frame = *frame_for(c, {axis}, false);
  std::vector<std::string> parts;
  parts.reserve(c.node.inputs.size());
  for (size_t input = 0; input < c.node.inputs.size(); ++input) parts.push_back(input_image(c, frame, input));
  return give(c, frame, c.sketch.op("Concat", parts, {{"axis", int64_t{frame.role(axis)}}}));
}

bool convert_split(Conversion& c) {
  if (std::ranges::any_of(c.node.outputs, &std::string::empty)) return false;
  const size_t axis = c.call.axis(0);
  const Frame frame = *frame_for(c, {axis}, false);
  Shape lengths;
  for (const std::string& part : c.node.outputs) lengths.push_back(c.sketch.shape(part)[axis] * frame.step(axis));
  const std::vector<std::string> parts = c.sketch.op_with_outputs(
      lengths.size(), "Split", {input_image(c, frame), c.sketch.list(lengths)}, {{"axis", int64_t{frame.role(axis)}}});
  for (size_t output = 0; output < parts.size(); ++output) give(c, frame, parts[output], output);
  return true;
}

bool convert_slice(Conversion& c) {
  const Shape& shape = c.call.shape(0);
  const std::vector<AxisRange> ranges = slice_ranges(c.call);
  const std::vector<size_t> cut =
      axes_where(shape.size(), [&](size_t axis) { return ranges[axis].count != shape[axis] || ranges[axis].step < 0; });
  const bool skips = std::ranges::any_of(cut, [&](size_t axis) { return ranges[axis].step != 1; });
  const std::optional<Frame> frame = frame_for(c, cut, skips);
  if (!frame) return false;
  if (cut.empty()) return give(c, *frame, input_image(c, *frame));

  Shape starts;
  Shape ends;
  Shape roles;
  Shape steps;
  for (const size_t axis : cut) {
    const auto [start, step, count] = ranges[axis];
    const int64_t end = start + count * step;
    starts.push_back(start * frame->step(axis));
    ends.push_back(end < 0 ? -shape[axis] - 1 : end * frame->step(axis));
    roles.push_back(frame->role(axis));
    steps.push_back(step);
  }
  Sketch& s = c.sketch;
  return give(c, *frame,
              s.op("Slice", {input_image(c, *frame), s.list(starts), s.list(ends), s.list(roles), s.list(steps)}));
}

bool convert_gather(Conversion& c) {
  if (c.call.rank(1) > 1) return false;
  const size_t axis = c.call.axis(0);
  const Frame frame = *frame_for(c, {axis}, false);
  const int64_t step = frame.step(axis);
  Shape picks;
  for (const int64_t index : c.call.tensor(1).to_ints()) {
    const int64_t first = resolve_index(index, c.call.shape(0)[axis]) * step;
    for (int64_t offset = 0; offset < step; ++offset) picks.push_back(first + offset);
  }
  const std::string image = input_image(c, frame);
  Shape result = c.call.shape(0);
  result[axis] = c.call.tensor(1).size();
  c.images.hold_as_image(
      c.node.outputs[0],
      result[axis] == 1 ? c.sketch.slice(image, frame.role(axis), picks[0], step)
                        : c.sketch.op("Gather", {image, c.sketch.list(picks)}, {{"axis", int64_t{frame.role(axis)}}}),
      frame.layout(result));
  return true;
}

bool convert_pad(Conversion& c) {
  const size_t rank = c.call.rank(0);
  const Shape amounts = pad_amounts(c.call);
  const std::vector<size_t> padded =
      axes_where(rank, [&](size_t axis) { return amounts[axis] != 0 || amounts[rank + axis] != 0; });
  const std::optional<Frame> frame = frame_for(c, padded, c.node.get_string("mode", "constant") != "constant");
  if (!frame) return false;
  Shape moved(2 * kImageRank, 0);
  for (const size_t axis : padded) {
    moved[frame->role(axis)] = amounts[axis] * frame->step(axis);
    moved[kImageRank + frame->role(axis)] = amounts[rank + axis] * frame->step(axis);
  }
  std::vector inputs{input_image(c, *frame), c.sketch.list(moved)};
  if (c.call.has(2)) inputs.push_back(c.node.inputs[2]);
  return give(c, *frame, c.sketch.op("Pad", inputs, c.node.attributes));
}

bool convert_resize(Conversion& c) {
  if (c.node.has("axes") || c.node.get_string("keep_aspect_ratio_policy", "stretch") != "stretch") return false;
  const Shape& from = c.call.shape(0);
  const Shape& to = c.sketch.shape(c.node.outputs[0]);
  const bool by_sizes = c.call.has(3) && c.call.tensor(3).size() > 0;
  const std::vector<float> scales = by_sizes ? std::vector<float>(from.size(), 1) : c.call.tensor(2).to_floats();
  const std::vector<size_t> resized =
      axes_where(from.size(), [&](size_t axis) { return from[axis] != to[axis] || scales[axis] != 1; });
  const std::optional<Frame> frame = frame_for(c, resized, true);
  if (!frame || std::ranges::any_of(resized, [&](size_t axis) { return frame->role(axis) < H; })) return false;

  std::vector<float> moved(kImageRank, 1);
  for (const size_t axis : resized) moved[frame->role(axis)] = scales[axis];
  std::vector<std::string> inputs{input_image(c, *frame), "", ""};
  if (by_sizes) {
    inputs.push_back(c.sketch.list(image_shape(frame->layout(to))));
  } else {
    inputs.back() = c.sketch.constant(Tensor::from_floats({kImageRank}, moved));
  }
  return give(c, *frame, c.sketch.op("Resize", inputs, c.node.attributes));
}

/// Expand and Tile, which both repeat an outermost digit.
bool convert_repetition(Conversion& c) {
  const Shape& from = c.call.shape(0);
  const Shape& to = c.sketch.shape(c.node.outputs[0]);
  if (from.size() != to.size()) return false;
  const std::vector<size_t> repeated = axes_where(to.size(), [&](size_t axis) { return from[axis] != to[axis]; });
  const std::optional<Frame> frame = frame_for(c, repeated, false);
  if (!frame) return false;
  Shape repeats(kImageRank, 1);
  for (const size_t axis : repeated) repeats[frame->role(axis)] = to[axis] / from[axis];
  return give(c, *frame, c.sketch.op("Tile", {input_image(c, *frame), c.sketch.list(repeats)}));
}

bool convert_softmax(Conversion& c) {
  std::vector<size_t> axes = softmax_axes(c.call);
  std::erase_if(axes, [&](size_t axis) { return c.call.shape(0)[axis] == 1; });
  const std::optional<Frame> frame = axes.size() == 1 ? frame_for(c, axes, true) : std::nullopt;
  if (!frame) return false;
  const Role role = frame->role(axes[0]);
  Attributes attributes{{"axis", int64_t{role}}};
  if (c.sketch.opset() < 13) {
    const Shape image = image_shape(frame->layout(c.call.shape(0)));
    if (element_count(std::span(image).subspan(role + 1)) > 1) return false;
    attributes.emplace(kSpansTrailingAxes, int64_t{1});
  }
  return give(c, *frame, c.sketch.op(c.node.op, {input_image(c, *frame)}, attributes));
}

}  // namespace

bool convert_along_axes(Conversion& c) {
  const Node& node = c.node;
  if (node.is("Concat")) return convert_concat(c);
  for (size_t input = 1; input < node.inputs.size(); ++input) {
    if (c.call.is_variable(input)) return false;
  }
  if (node.is("Split")) return convert_split(c);
  if (node.is("Slice")) return convert_slice(c);
  if (node.is("Gather")) return convert_gather(c);
  if (node.is("Pad")) return convert_pad(c);
  if (node.is("Resize")) return convert_resize(c);
  if (node.is("Expand") || node.is("Tile")) return convert_repetition(c);
  return (node.is("Softmax") || node.is("LogSoftmax")) && convert_softmax(c);
}

}  // namespace tandem::layout
