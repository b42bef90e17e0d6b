#pragma once

#include <string>

#include "backends/cuda/kernels/indexing.h"
#include "backends/operations.h"

// From views to what kernels index with. Every buffer starts on a boundary of kMaxPackBytes.
namespace tandem::cuda {

/// Of the view's first element, in bytes, up to kMaxPackBytes.
int64_t alignment_of(const View& view);

/// The widest pack that tiles runs of `length` elements and is aligned at the view's start.
int run_width(const View& view, int64_t length);

/// The widest pack along the last axis that is contiguous and aligned all over the view.
int pack_width(const View& view);

/// Whether packs of this width along the last axis are contiguous and aligned. One wider than kMaxPackBytes is moved in
/// pieces, and only they need be aligned.
bool packs_by(const View& view, int width);

/// The widest pack, up to `widest`, that all the views have.
int common_width(std::span<const View> views, int widest);

Operand operand_of(const View& view, void* data, int width = 1);

/// Walks views of one shape in row-major order, `width` elements of the last axis at a time.
template <size_t kViews>
Walk<kViews> walk_over(std::span<const View> views, int width = 1) {
  const Shape& shape = views.front().shape;
  Walk<kViews> walk{.count = static_cast<uint32_t>(element_count(shape) / width)};
  for (size_t axis = shape.size(); axis-- > 0;) {
    const int step = walk.rank == 0 ? width : 1;
    auto& walked = walk.axes.at(walk.rank++);
    walked.length = Divisor(shape[axis] / step);
    for (size_t i = 0; i < views.size(); ++i) walked.strides[i] = static_cast<int>(views[i].strides[axis]) * step;
  }
  return walk;
}

Sliding::Axis axis_of(const Window& window, const View& input, size_t axis);

/// The input has even pixels.
Sliding sliding_of(const Window& window, const View& input, const View& output, int width);

/// All about a view that a kernel's choice can depend on, for the tuner's keys.
std::string signature(const View& view);

}  // namespace tandem::cuda
