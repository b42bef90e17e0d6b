#pragma once

#include <span>
#include <string>

#include "tandem/types.h"

namespace tandem {

/// "1x3x224x224", with "?" for a dynamic dimension and "scalar" for rank 0.
std::string to_string(const Shape& shape);

bool is_static(std::span<const int64_t> shape);

/// The product of the dimensions, or kDynamic if one is. Throws past limits::kElements.
int64_t element_count(std::span<const int64_t> shape);

/// Whether two dimensions can be equal once both are known.
inline bool may_equal(int64_t a, int64_t b) { return a == b || a == kDynamic || b == kDynamic; }
bool may_equal(const Shape& a, const Shape& b);

/// NumPy's broadcast of two shapes. Throws if they disagree.
Shape broadcast(const Shape& a, const Shape& b);

/// The distance, in elements, between neighbours along each axis of a dense row-major tensor.
Shape row_major_strides(const Shape& shape);

/// The strides that read a row-major tensor of `shape` as if it were broadcast to `rank` axes.
Shape broadcast_strides(const Shape& shape, size_t rank);

/// The product and the sum of two dimensions, either of which may be dynamic. They throw past limits::kElements.
int64_t multiply_dimensions(int64_t a, int64_t b);
int64_t add_dimensions(int64_t a, int64_t b);

/// Resolves an axis that may count from the end. Throws if it is out of range.
size_t resolve_axis(int64_t axis, size_t rank);
/// Also throws if an axis comes twice.
std::vector<size_t> resolve_axes(const std::vector<int64_t>& axes, size_t rank);
/// The axes first, first + 1, ..., end - 1.
std::vector<size_t> axes_between(size_t first, size_t end);

/// For each axis of the permutation, that dimension of the shape.
Shape permuted(const Shape& shape, const std::vector<size_t>& permutation);

/// Steps `index` to the next position of `shape` in row-major order; false once it has wrapped around.
inline bool step_index(std::span<int64_t> index, std::span<const int64_t> shape) {
  for (size_t axis = index.size(); axis-- > 0;) {
    if (++index[axis] < shape[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

inline int64_t offset_of(std::span<const int64_t> index, std::span<const int64_t> strides) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < index.size(); ++axis) offset += index[axis] * strides[axis];
  return offset;
}

/// Calls `visit(index, position)` for every element of `shape`, where `position` counts in row-major order.
template <class Visit>
void for_each_index(const Shape& shape, const Visit& visit) {
  Shape index(shape.size(), 0);
  const int64_t count = element_count(shape);
  for (int64_t position = 0; position < count; ++position, step_index(index, shape)) visit(index, position);
}

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t round_up(int64_t a, int64_t b) { return ceil_div(a, b) * b; }

}  // namespace tandem
