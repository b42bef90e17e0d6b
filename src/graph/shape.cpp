#include "graph/shape.h"

#include <algorithm>

#include "graph/errors.h"
#include "graph/limits.h"

namespace tandem {

std::string to_string(const Shape& shape) {
  if (shape.empty()) return "scalar";
  std::string text;
  for (const int64_t dimension : shape) {
    if (!text.empty()) text += 'x';
    text += dimension == kDynamic ? "?" : std::to_string(dimension);
  }
  return text;
}

bool is_static(std::span<const int64_t> shape) { return std::ranges::find(shape, kDynamic) == shape.end(); }

int64_t element_count(std::span<const int64_t> shape) {
  // Zeros are left out of the bound, so that the strides of an empty tensor cannot overflow either.
  int64_t bound = 1;
  for (const int64_t dimension : shape) {
    if (dimension > 0 && (__builtin_mul_overflow(bound, dimension, &bound) || bound > limits::kElements)) {
      refuse("a tensor of shape {} is too large: the limit is 2^48 elements. Use smaller shapes.",
             to_string(Shape(shape.begin(), shape.end())));
    }
  }
  if (!is_static(shape)) return kDynamic;
  return std::ranges::find(shape, 0) == shape.end() ? bound : 0;
}

bool may_equal(const Shape& a, const Shape& b) {
  return std::ranges::equal(a, b, [](int64_t x, int64_t y) { return may_equal(x, y); });
}

Shape broadcast(const Shape& a, const Shape& b) {
  const auto& [shorter, longer] = a.size() < b.size() ? std::tie(a, b) : std::tie(b, a);
  Shape result = longer;
  const size_t lead = longer.size() - shorter.size();
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    int64_t& dimension = result[lead + axis];
    const int64_t other = shorter[axis];
    if (other == 1) continue;
    if (dimension == 1 || dimension == kDynamic) {
      dimension = other;
    } else if (!may_equal(dimension, other)) {
      invalid("the shapes {} and {} do not broadcast", to_string(a), to_string(b));
    }
  }
  return result;
}

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * std::max<int64_t>(shape[axis], 1);
  return strides;
}

Shape broadcast_strides(const Shape& shape, size_t rank) {
  Shape strides = row_major_strides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), rank - shape.size(), 0);
  return strides;
}

int64_t multiply_dimensions(int64_t a, int64_t b) { return element_count(Shape{a, b}); }

int64_t add_dimensions(int64_t a, int64_t b) {
  return is_static(Shape{a, b}) ? element_count(Shape{element_count(Shape{a}) + element_count(Shape{b})}) : kDynamic;
}

size_t resolve_axis(int64_t axis, size_t rank) {
  const auto signed_rank = static_cast<int64_t>(rank);
  if (axis < -signed_rank || axis >= signed_rank) invalid("axis {} is out of range for rank {}", axis, rank);
  return static_cast<size_t>(axis < 0 ? axis + signed_rank : axis);
}

std::vector<size_t> resolve_axes(const std::vector<int64_t>& axes, size_t rank) {
  std::vector<size_t> resolved;
  for (const int64_t axis : axes) {
    const size_t next = resolve_axis(axis, rank);
    if (std::ranges::find(resolved, next) != resolved.end()) invalid("axis {} is listed twice", axis);
    resolved.push_back(next);
  }
  return resolved;
}

std::vector<size_t> axes_between(size_t first, size_t end) {
  std::vector<size_t> axes;
  for (size_t axis = first; axis < end; ++axis) axes.push_back(axis);
  return axes;
}

Shape permuted(const Shape& shape, const std::vector<size_t>& permutation) {
  Shape result;
  for (const size_t axis : permutation) result.push_back(shape[axis]);
  return result;
}

}  // namespace tandem
