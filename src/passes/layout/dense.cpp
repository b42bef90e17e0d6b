// A product with a constant matrix is a convolution whose kernel covers one row of the input. The kernel is 1x1 if the
// row lies along the channels, and the whole plane if the row is a flattened image.

#include "passes/layout/conversion.h"

namespace tandem::layout {
namespace {

/// Whether the last axis has all the channels, none of the batch, and all or none of the height and of the width.
bool has_rows_under_a_kernel(const std::vector<Layout>& axes) {
  const Shape row = image_shape(axes.back());
  const Shape whole = image_shape(joined(axes));
  const auto is_undivided = [&](Role role) { return row[role] == 1 || row[role] == whole[role]; };
  return row[N] == 1 && row[C] == whole[C] && is_undivided(H) && is_undivided(W);
}

std::vector<Layout> input_axes(const Conversion& c) {
  const Shape& shape = c.call.shape(0);
  if (const std::optional<Layout> known = c.images.known_layout(c.node.inputs[0])) {
    std::vector<Layout> axes = *by_axis(*known, shape);
    if (has_rows_under_a_kernel(axes)) return axes;
  }
  std::vector<Role> roles(shape.size(), H);
  roles.front() = N;
  roles.back() = C;
  if (shape.size() >= kImageRank) roles[shape.size() - 2] = W;
  return *by_axis(with_roles(shape, roles), shape);
}

/// The matrix as one filter for each column, laid out as a row of the input is.
std::string filters_of(Conversion& c, const Layout& row) {
  std::string matrix = c.node.inputs[1];
  if (!c.node.get_flag("transB")) matrix = c.sketch.transpose(matrix, {1, 0});
  Layout layout = row;
  layout.insert(layout.begin(), {.size = c.sketch.shape(matrix)[0], .role = N});
  return c.images.image(c.sketch.affine(matrix, c.node.get_float("alpha", 1), 0), layout);
}

}  // namespace

bool convert_dense(Conversion& c) {
  if (!c.node.is("MatMul") && !c.node.is("Gemm")) return false;
  if (c.node.get_flag("transA") || !c.call.is_constant(1) || c.call.rank(1) != 2) return false;
  const int64_t columns = c.sketch.shape(c.node.outputs[0]).back();
  if (c.call.has(2) && (c.call.is_variable(2) || (c.call.rank(2) == 2 && c.call.shape(2)[0] > 1))) return false;

  std::vector<Layout> axes = input_axes(c);
  std::vector inputs{c.images.image(c.node.inputs[0], joined(axes)), filters_of(c, axes.back())};
  if (c.call.has(2)) {
    const std::string bias = c.sketch.expand(c.sketch.reshape(c.node.inputs[2], {c.call.tensor(2).size()}), {columns});
    inputs.push_back(c.sketch.affine(bias, c.node.get_float("beta", 1), 0));
  }
  const Shape row = image_shape(axes.back());
  axes.back() = {{.size = columns, .role = C}};
  c.images.hold_as_image(c.node.outputs[0], c.sketch.op("Conv", inputs, {{"kernel_shape", Shape{row[H], row[W]}}}),
                         joined(axes));
  return true;
}

}  // namespace tandem::layout
