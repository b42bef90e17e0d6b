#include "backends/view.h"

#include <algorithm>

namespace tandem {

std::vector<size_t> row_major_order(size_t rank) { return axes_between(0, rank); }

std::vector<size_t> channels_last_order(size_t rank) {
  std::vector<size_t> order = row_major_order(rank);
  if (rank > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

Shape dense_strides(const Shape& shape, const std::vector<size_t>& order) {
  Shape strides(shape.size());
  int64_t stride = 1;
  for (size_t i = order.size(); i-- > 0;) {
    strides[order[i]] = stride;
    stride *= shape[order[i]];
  }
  return strides;
}

View dense_view(DataType type, const Shape& shape, const std::vector<size_t>& order) {
  return {.type = type, .shape = shape, .strides = dense_strides(shape, order)};
}

View dense_view(Quantization quantization, const Shape& shape, const std::vector<size_t>& order) {
  View view = dense_view(DataType::Int8, shape, order);
  view.quantization = quantization;
  return view;
}

bool View::is_dense(const std::vector<size_t>& order) const {
  const Shape dense = dense_strides(shape, order);
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != dense[axis]) return false;
  }
  return true;
}

std::vector<size_t> View::axis_order() const {
  std::vector<size_t> order = row_major_order(rank());
  // In a dense view an axis of length 1 has the stride of its outer neighbour, behind which it belongs.
  std::ranges::stable_sort(order, std::greater<>(),
                           [&](size_t axis) { return std::pair(std::abs(strides[axis]), shape[axis] > 1); });
  return order;
}

View View::permuted(const std::vector<size_t>& permutation) const {
  View result{buffer, type, {}, {}, offset, quantization};
  for (const size_t axis : permutation) {
    result.shape.push_back(shape[axis]);
    result.strides.push_back(strides[axis]);
  }
  return result;
}

View View::sliced(size_t axis, int64_t start, int64_t count, int64_t step) const {
  View result = *this;
  result.offset += start * strides[axis];
  result.shape[axis] = count;
  if (count > 1) result.strides[axis] *= step;
  return result;
}

View View::broadcast_to(const Shape& target) const {
  View result{buffer, type, target, Shape(target.size(), 0), offset, quantization};
  const size_t lead = target.size() - rank();
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (shape[axis] == target[lead + axis]) result.strides[lead + axis] = strides[axis];
  }
  return result;
}

std::optional<View> View::reshaped(const Shape& target) const {
  View result{buffer, type, target, row_major_strides(target), offset, quantization};
  if (size() == 0) return result;

  // From the innermost axis out, each new axis is cut from a run of evenly spaced elements; a run that is too short
  // grows by the next old axis, which must carry on where it ends.
  size_t next = rank();
  int64_t run = 1;
  int64_t stride = 1;
  for (size_t axis = target.size(); axis-- > 0;) {
    while (run % target[axis] != 0) {
      if (shape[--next] == 1) continue;
      if (run == 1) stride = strides[next];
      if (strides[next] != run * stride) return std::nullopt;
      run *= shape[next];
    }
    result.strides[axis] = stride;
    stride *= target[axis];
    run /= target[axis];
  }
  return result;
}

std::optional<View> as_pixels(const View& images) {
  const int64_t count = element_count(std::span(images.shape).subspan(2));
  std::optional<View> pixels =
      images.permuted(channels_last_order(images.rank())).reshaped({images.shape[0], count, images.shape[1]});
  if (!pixels) return std::nullopt;
  // An axis of length 1 may have any stride, and gets the one that spaces all pixels evenly.
  if (count == 1) pixels->strides[1] = pixels->strides[0];
  if (images.shape[0] == 1) pixels->strides[0] = count * pixels->strides[1];
  return pixels;
}

bool has_even_pixels(const View& images) {
  const std::optional<View> pixels = as_pixels(images);
  return pixels && pixels->strides[2] == 1 && pixels->strides[1] > 0 &&
         pixels->strides[0] == pixels->shape[1] * pixels->strides[1];
}

void coalesce(std::span<View> views) {
  const std::vector<View> before(views.begin(), views.end());
  for (View& view : views) view.shape = view.strides = {};

  for (const size_t axis : before.front().axis_order()) {
    const int64_t length = before.front().shape[axis];
    if (length == 1) continue;
    bool merges = views.front().rank() > 0;
    for (size_t i = 0; merges && i < views.size(); ++i)
      merges = views[i].strides.back() == before[i].strides[axis] * length;
    for (size_t i = 0; i < views.size(); ++i) {
      if (!merges) {
        views[i].shape.push_back(1);
        views[i].strides.push_back(0);
      }
      views[i].shape.back() *= length;
      views[i].strides.back() = before[i].strides[axis];
    }
  }

  for (View& view : views) {
    if (view.rank() == 0) view.shape = view.strides = {1};
  }
}

}  // namespace tandem
