// Element-wise work is the same in any layout, once all operands have that one.

#include <algorithm>

#include "graph/ops/elementwise.h"
#include "passes/layout/conversion.h"

namespace tandem::layout {
namespace {

/// An image can be broadcast along a whole axis only, so an operand that lacks part of one is expanded.
Shape broadcastable(Shape shape, const Shape& result, const std::vector<Layout>& axes) {
  for (bool has_grown = true; has_grown;) {
    Layout kept;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] > 1) kept.insert(kept.end(), axes[axis].begin(), axes[axis].end());
    }
    const auto is_kept = [&](const Digit& digit) { return std::ranges::count(kept, digit.role, &Digit::role) > 0; };
    has_grown = false;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == result[axis] || std::ranges::none_of(axes[axis], is_kept)) continue;
      shape[axis] = result[axis];
      has_grown = true;
    }
  }
  return shape;
}

std::string operand_image(Conversion& c, std::string operand, const Shape& result, const Layout& layout) {
  Shape shape = c.sketch.shape(operand);
  if (c.sketch.value(operand).constant && element_count(shape) == 1) return c.sketch.reshape(operand, {});
  shape.insert(shape.begin(), result.size() - shape.size(), 1);
  std::vector<Layout> axes = *by_axis(layout, result);
  if (const Shape wider = broadcastable(shape, result, axes); wider != shape) {
    operand = c.sketch.expand(c.images.plain(operand), shape = wider);
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) axes[axis].clear();
  }
  return c.images.image(operand, compacted(joined(axes)));
}

/// That of the first operand that is as large as the result and has one.
Layout layout_of_operands(const Conversion& c, const Shape& result) {
  for (const std::string& name : c.node.reads()) {
    if (c.sketch.value(name).constant || element_count(c.sketch.shape(name)) != element_count(result)) continue;
    if (const std::optional<Layout> layout = c.images.known_layout(name)) return *layout;
  }
  return standard(result);
}

}  // namespace

bool convert_pointwise(Conversion& c) {
  if (!(scalar_function_of(c.call) || c.node.is("Cast")) || is_discontinuous(c.node)) return false;
  const Shape& result = c.sketch.shape(c.node.outputs[0]);
  const Layout layout = layout_of_operands(c, result);
  std::vector<std::string> operands = c.node.inputs;
  for (std::string& name : operands) {
    if (!name.empty()) name = operand_image(c, name, result, layout);
  }
  c.images.hold_as_image(c.node.outputs[0], c.sketch.op(c.node.op, operands, c.node.attributes), layout);
  return true;
}

bool convert_batch_norm(Conversion& c) {
  if (!c.node.is("BatchNormalization")) return false;
  const std::optional<ChannelAffine> affine = batch_norm_affine(c.call);
  if (!affine) return false;
  const Layout layout = standard(c.call.shape(0));
  const size_t repeats = image_shape(layout)[C] / affine->scale.size();
  ChannelAffine repeated;
  for (size_t channel = 0; channel < affine->scale.size(); ++channel) {
    repeated.scale.insert(repeated.scale.end(), repeats, affine->scale[channel]);
    repeated.shift.insert(repeated.shift.end(), repeats, affine->shift[channel]);
  }
  c.images.hold_as_image(c.node.outputs[0], c.sketch.affine(c.images.image(c.node.inputs[0], layout), repeated),
                         layout);
  return true;
}

}  // namespace tandem::layout
