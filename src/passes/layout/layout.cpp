#include "passes/layout/layout.h"

#include <algorithm>
#include <functional>

namespace tandem::layout {
namespace {

/// Joins neighbours that are neighbours in the image too.
Layout coalesced(const Layout& layout) {
  Layout result;
  for (const Digit& digit : layout) {
    if (digit.size == 1) continue;
    if (!result.empty() && result.back().role == digit.role && result.back().stride == digit.size * digit.stride) {
      result.back() = {result.back().size * digit.size, digit.stride, digit.role};
    } else {
      result.push_back(digit);
    }
  }
  return result;
}

}  // namespace

Layout with_roles(const Shape& shape, const std::vector<Role>& roles) {
  Layout layout;
  for (size_t axis = 0; axis < shape.size(); ++axis) layout.push_back({.size = shape[axis], .role = roles[axis]});
  return compacted(layout);
}

Layout standard(const Shape& shape) {
  if (shape.size() == 1) return with_roles(shape, {C});
  std::vector<Role> roles{N, C, H, W};
  if (shape.size() > kImageRank) roles.insert(roles.begin() + 1, shape.size() - kImageRank, C);
  return with_roles(shape, roles);
}

Shape image_shape(const Layout& layout) {
  Shape shape(kImageRank, 1);
  for (const Digit& digit : layout) shape[digit.role] *= digit.size;
  return shape;
}

std::vector<size_t> by_stride(const Layout& layout) {
  std::vector<size_t> indices = axes_between(0, layout.size());
  std::ranges::stable_sort(indices, std::greater(), [&](size_t index) { return layout[index].stride; });
  return indices;
}

Layout compacted(Layout layout) {
  Shape left = image_shape(layout);
  for (const size_t index : by_stride(layout)) layout[index].stride = left[layout[index].role] /= layout[index].size;
  return coalesced(layout);
}

Layout in_order(Layout layout) {
  for (Digit& digit : layout) digit.stride = 1;
  return compacted(layout);
}

std::optional<std::vector<Layout>> by_axis(const Layout& layout, const Shape& shape) {
  Layout digits = coalesced(layout);
  auto next = digits.begin();
  std::vector<Layout> axes;
  for (int64_t left : shape) {
    Layout& axis = axes.emplace_back();
    while (left > 1) {
      const int64_t taken = std::min(left, next->size);
      if (std::max(left, next->size) % taken != 0) return std::nullopt;
      left /= taken;
      next->size /= taken;
      axis.push_back({taken, next->stride * next->size, next->role});
      if (next->size == 1) ++next;
    }
  }
  return axes;
}

Layout joined(const std::vector<Layout>& axes) {
  Layout layout;
  for (const Layout& axis : axes) layout.insert(layout.end(), axis.begin(), axis.end());
  return coalesced(layout);
}

std::optional<Layout> transposed(const Layout& layout, const Shape& shape, const std::vector<size_t>& permutation) {
  const std::optional<std::vector<Layout>> axes = by_axis(layout, shape);
  if (!axes) return std::nullopt;
  std::vector<Layout> moved;
  moved.reserve(permutation.size());
  for (const size_t axis : permutation) moved.push_back((*axes)[axis]);
  return joined(moved);
}

Layout row_major(const Shape& shape) { return coalesced({{element_count(shape)}}); }

Layout order_of(const Layout& layout) {
  const Shape strides = row_major_strides(image_shape(layout));
  Layout order;
  for (const Digit& digit : layout) order.push_back({digit.size, digit.stride * strides[digit.role]});
  return coalesced(order);
}

std::optional<Layout> reordering(const Layout& from, const Layout& to) {
  Shape sizes;
  for (const Digit& digit : to) sizes.push_back(digit.size);
  return transposed(from, sizes, by_stride(to));
}

}  // namespace tandem::layout
