#pragma once

#include <optional>
#include <span>
#include <vector>

#include "graph/data_type.h"
#include "graph/shape.h"

namespace tandem {

/// How int8 stands for real numbers: each element is a count of steps, from -128 to 127.
struct Quantization {
  float scale = 1;            ///< Of one step.
  bool ties_to_even = false;  ///< When a number is written. Otherwise ties go away from zero.

  bool operator==(const Quantization&) const = default;
};

/// A tensor as it lies in one of a plan's buffers. The shape is the model's (NCHW for images) and the strides give the
/// layout, so channels-last, a transposition, a slice and a broadcast are all views and cost no copy.
struct View {
  size_t buffer = 0;
  DataType type = DataType::Unknown;
  Shape shape;
  Shape strides;       ///< In elements. 0 repeats an element, and a reversed slice has a negative one.
  int64_t offset = 0;  ///< Of the first element, in elements.
  std::optional<Quantization> quantization;

  bool is_real() const { return is_floating(type) || quantization; }
  bool has_format_of(const View& other) const { return type == other.type && quantization == other.quantization; }
  size_t rank() const { return shape.size(); }
  int64_t size() const { return element_count(shape); }

  /// Whether the elements lie without gaps, with the axes in this order, outermost first.
  bool is_dense(const std::vector<size_t>& order) const;
  /// The axes from the largest stride to the smallest: the order in which to walk the view.
  std::vector<size_t> axis_order() const;

  /// Axis i of the result is axis `permutation[i]` of this view.
  View permuted(const std::vector<size_t>& permutation) const;
  View sliced(size_t axis, int64_t start, int64_t count, int64_t step = 1) const;
  View broadcast_to(const Shape& target) const;
  /// The same elements in the same row-major order under another shape, if strides can express that.
  std::optional<View> reshaped(const Shape& target) const;

  bool operator==(const View&) const = default;
};

std::vector<size_t> row_major_order(size_t rank);
/// Batch, the spatial axes, channels.
std::vector<size_t> channels_last_order(size_t rank);
/// The strides of a dense tensor whose axes lie in `order`, outermost first.
Shape dense_strides(const Shape& shape, const std::vector<size_t>& order);

/// At the start of a buffer that is yet to be named.
View dense_view(DataType type, const Shape& shape, const std::vector<size_t>& order);
View dense_view(Quantization quantization, const Shape& shape, const std::vector<size_t>& order);

/// Images as [image, pixel, channel], if each one's pixels are evenly spaced.
std::optional<View> as_pixels(const View& images);
/// Whether each pixel's channels are contiguous, and the pixels of all images follow each other at one distance.
/// That holds for some of the channels of a dense, channels-last tensor.
bool has_even_pixels(const View& images);

/// Rewrites views of one shape to the fewest axes that pair the same elements: axes of length 1 go, the rest are put
/// in the first view's axis order, and neighbours that are contiguous in every view merge. At least one axis stays.
void coalesce(std::span<View> views);

}  // namespace tandem
