#pragma once

#include "graph/op.h"
#include "passes/sketch.h"

// The convolutions that rewrites take apart and put together.
namespace tandem::dla {

/// What the rewrites aim for. The rules have the last word.
inline constexpr int64_t kWidestKernel = 32;
inline constexpr int64_t kWidestPool = 8;

/// A convolution over the plane, with constant weights. Axis 0 is the height, and 1 the width.
struct Filter {
  /// With zeros for weights. Refuses more of them than a rewrite may add.
  static Filter blank(int64_t outputs, int64_t inputs_per_group, const Shape& kernel, int64_t groups = 1);
  /// Of a Conv or a ConvTranspose, whose first two axes of weights trade places. Refuses weights that are computed.
  static Filter of(const Call& call);

  int64_t rows() const { return weights.shape()[0]; }
  int64_t columns() const { return weights.shape()[1]; }
  int64_t kernel(size_t axis) const { return weights.shape()[2 + axis]; }
  int64_t extent(size_t axis) const { return (kernel(axis) - 1) * dilations[axis] + 1; }
  /// The padding at the end that gives the output its size. It is negative if the input must be cropped.
  int64_t after(size_t axis, const Shape& input) const;

  float& at(int64_t row, int64_t column, int64_t y, int64_t x) const {
    return weights.elements<float>()[((row * columns() + column) * kernel(0) + y) * kernel(1) + x];
  }
  float& at(const Shape& index) const { return at(index[0], index[1], index[2], index[3]); }

  Tensor weights;  ///< In float32.
  std::string bias;
  int64_t groups = 1;
  Shape strides{1, 1};
  Shape dilations{1, 1};
  Shape before{0, 0};  ///< The padding at the start. It may be negative.
  Shape output;
};

/// A blank filter of this shape that is otherwise like `filter`.
Filter resized(Filter filter, const Shape& shape);

/// Only `count` taps along the axis, from `first` on. Those outside the kernel are zeros.
Filter with_taps(const Filter& filter, size_t axis, int64_t first, int64_t count);

/// With zeros between the taps instead of a dilation.
Filter undilated(const Filter& filter);

/// With zeros between the groups.
Filter ungrouped(const Filter& filter);

/// Undilated, and with zeros around the kernel until the padding is neither negative nor as large as the kernel.
Filter widened(const Filter& filter, const Shape& input);

/// A Conv, behind a Pad if it would crop or if its padding is not less than its kernel.
std::string convolve(Sketch& sketch, const std::string& x, const Filter& filter);

/// A ConvTranspose without padding, and a crop to the filter's output, which starts `before` elements in.
std::string deconvolve(Sketch& sketch, const std::string& x, const Filter& filter);

}  // namespace tandem::dla
