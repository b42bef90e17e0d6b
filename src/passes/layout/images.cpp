#include "passes/layout/images.h"

#include <algorithm>

namespace tandem::layout {
namespace {

/// A reshape to `shape` and a transposition.
struct Move {
  Shape shape;
  std::vector<size_t> permutation;
};

/// A transposition of the source or into the result that takes these steps, so that a reshape is saved.
std::optional<Move> direct_move(const Shape& source, const Layout& steps, const Shape& result) {
  std::optional<Move> found;
  std::vector<size_t> permutation = axes_between(0, kImageRank);
  do {
    std::vector<Shape> starts;
    if (source.size() == kImageRank) starts.push_back(source);
    if (result.size() == kImageRank) {
      Shape& start = starts.emplace_back(kImageRank);
      for (size_t axis = 0; axis < kImageRank; ++axis) start[permutation[axis]] = result[axis];
    }
    for (const Shape& start : starts) {
      if (transposed(row_major(start), start, permutation) != steps) continue;
      if (start == source && permuted(start, permutation) == result) return Move{start, permutation};
      if (!found && !std::ranges::is_sorted(permutation)) found = {start, permutation};
    }
  } while (std::ranges::next_permutation(permutation).found);
  return steps.size() > 1 ? found : std::nullopt;
}

/// One axis for each step, filled up to the rank of an image with the batch left in front.
Move move_by_digits(Layout steps, int64_t batch) {
  const int64_t total = image_shape(steps)[N];
  const bool leads_with_batch = steps.front().size == batch && steps.front().stride * batch == total;
  while (steps.size() < kImageRank) steps.insert(steps.begin() + (leads_with_batch ? 1 : 0), {1, total / batch - 1});
  if (steps.front().size == 1) steps.front().stride = total;
  const std::vector<size_t> stored = by_stride(steps);

  Move move{.permutation = stored};
  for (size_t axis = 0; axis < stored.size(); ++axis) {
    move.shape.push_back(steps[stored[axis]].size);
    move.permutation[stored[axis]] = axis;
  }
  return move;
}

/// Whether elements have gone between the channels and the plane, as in a pixel shuffle.
bool mixes_channels_with_space(const Layout& axis) {
  const auto has = [&](Role role) { return std::ranges::count(axis, role, &Digit::role) > 0; };
  return has(C) && (has(H) || has(W));
}

}  // namespace

Images::Holding Images::holding(const std::string& value) const {
  if (const auto found = holdings_.find(value); found != holdings_.end()) return found->second;
  const Shape& shape = sketch_.shape(value);
  return {value, row_major(shape), shape.size() == kImageRank ? std::optional(standard(shape)) : std::nullopt};
}

std::optional<Layout> Images::known_layout(const std::string& value) const {
  const Shape& shape = sketch_.shape(value);
  const std::optional<Layout> suiting = holding(value).suiting;
  const auto axes = suiting ? by_axis(in_order(*suiting), shape) : std::nullopt;
  if (!axes) return std::nullopt;
  if (shape.size() != kImageRank || std::ranges::none_of(*axes, mixes_channels_with_space)) return joined(*axes);
  const bool is_channels_last = !(*axes)[2].empty() && (*axes)[2].front().role == W;
  return is_channels_last ? with_roles(shape, {N, H, W, C}) : standard(shape);
}

Layout Images::layout_for(const std::string& value) const {
  return known_layout(value).value_or(standard(sketch_.shape(value)));
}

std::string Images::moved(const std::string& tensor, const Layout& steps, const Shape& shape) {
  Shape key;
  for (const Digit& step : steps) key.insert(key.end(), {step.size, step.stride});
  std::string& result = moves_[{tensor, key, shape}];
  if (!result.empty()) return result;

  const Shape& source = sketch_.shape(tensor);
  std::optional<Move> move = direct_move(source, steps, shape);
  if (!move && steps.size() > 1) move = move_by_digits(steps, source.front());
  result = move ? sketch_.transpose(sketch_.reshape(tensor, move->shape), move->permutation) : tensor;
  return result = sketch_.reshape(result, shape);
}

std::string Images::image(const std::string& value, const Layout& layout) {
  const Holding held = holding(value);
  const Layout order = order_of(layout);
  if (const auto steps = reordering(held.order, order)) return moved(held.tensor, *steps, image_shape(layout));
  return moved(plain(value), *reordering(row_major(sketch_.shape(value)), order), image_shape(layout));
}

std::string Images::plain(const std::string& value) {
  const Holding held = holding(value);
  return moved(held.tensor, held.order, sketch_.shape(value));
}

void Images::hold_as_image(const std::string& value, const std::string& image, const Layout& layout) {
  holdings_[value] = {image, order_of(layout), layout};
}

void Images::hold_as_plain(const std::string& value, const std::string& plain, std::optional<Layout> suiting) {
  holdings_[value] = {plain, row_major(sketch_.shape(value)), std::move(suiting)};
}

void Images::note_reshape(const std::string& from, const std::string& to) { holdings_[to] = holding(from); }

void Images::note_transpose(const std::string& from, const std::string& to, const std::vector<size_t>& permutation) {
  const Shape& shape = sketch_.shape(from);
  Holding held = holding(from);
  if (!by_axis(held.order, shape)) held = {plain(from), row_major(shape), held.suiting};
  holdings_[to] = {held.tensor, *transposed(held.order, shape, permutation),
                   held.suiting ? transposed(*held.suiting, shape, permutation) : std::nullopt};
}

}  // namespace tandem::layout
