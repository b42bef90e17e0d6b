#pragma once

#include <optional>

#include "graph/shape.h"

// Where the elements of a tensor of any rank lie in an NCHW image.
//
// Write an element's row-major position as a number with mixed radices. A layout gives each digit a place on one axis
// of the image. So NHWC tokens of 1x196x64 may be (14 on H, 14 on W, 64 on C). A reshape changes no digit, and a
// transposition reorders them: neither moves the image, which is what lets both sink through a network.
namespace tandem::layout {

/// The axes of an image.
enum Role : uint8_t { N, C, H, W };
inline constexpr size_t kImageRank = 4;

struct Digit {
  int64_t size;
  int64_t stride = 1;  ///< Along its axis of the image.
  Role role = N;

  bool operator==(const Digit&) const = default;
};

/// From the most significant digit to the least.
using Layout = std::vector<Digit>;

/// One digit for each axis, with the role that is given for it.
Layout with_roles(const Shape& shape, const std::vector<Role>& roles);

/// Channels first: NC, NCH, NCHW, and past that all middle axes on C.
Layout standard(const Shape& shape);

Shape image_shape(const Layout& layout);

/// The indices of the digits, from the largest stride to the smallest.
std::vector<size_t> by_stride(const Layout& layout);

/// Without digits of size 1, and with each role's strides closed up in the order that they have.
Layout compacted(Layout layout);

/// With each role's digits in the image in the order that they have in the tensor.
Layout in_order(Layout layout);

/// The digits of each axis of the shape. Empty if an axis ends inside a digit that it does not divide.
std::optional<std::vector<Layout>> by_axis(const Layout& layout, const Shape& shape);

Layout joined(const std::vector<Layout>& axes);

/// The layout of the same image once the tensor is transposed.
std::optional<Layout> transposed(const Layout& layout, const Shape& shape, const std::vector<size_t>& permutation);

// An order is a layout without roles: its strides count elements in memory.

/// The order of a tensor that is stored as it is.
Layout row_major(const Shape& shape);

Layout order_of(const Layout& layout);

/// For a tensor stored in the order `from`, the digits to step through to write it in the order `to`.
std::optional<Layout> reordering(const Layout& from, const Layout& to);

}  // namespace tandem::layout
