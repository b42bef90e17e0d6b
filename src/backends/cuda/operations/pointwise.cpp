#include "backends/cuda/kernels/pointwise.h"

#include <algorithm>
#include <numeric>

#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/lowering.h"

namespace tandem::cuda {
namespace {

/// Where the output has no packs, a thread takes a few elements along an outer axis, so that its neighbours' are still
/// next to them. That shares the cost of finding them, and keeps several loads on their way.
void pack_across(PointwiseArguments& arguments, std::vector<View> views) {
  constexpr int64_t kManyElements = 1 << 17;
  const Shape shape = views.front().shape;
  if (arguments.width > 1 || element_count(shape) < kManyElements) return;
  for (size_t axis = 0; axis + 1 < shape.size(); ++axis) {
    const int width = std::gcd(static_cast<int>(shape[axis]), kMaxPackWidth);
    if (width < kMaxPackWidth / 2) continue;
    for (size_t i = 0; i < views.size(); ++i) {
      arguments.operands.at(i).step = static_cast<int>(views[i].strides[axis]);
      arguments.operands.at(i).is_packed = false;
      views[i] = views[i].sliced(axis, 0, shape[axis] / width, width);
    }
    arguments.walk = walk_over<4>(views);
    arguments.width = width;
    return;
  }
}

/// `views` are coalesced, with the output first, and `addresses` goes with them.
Launch bind_pointwise(const Pointwise& pointwise, std::span<const View> views, std::span<void* const> addresses) {
  const bool packs = !pointwise.on_integers && std::ranges::all_of(views, [](const View& view) {
    return view.type == DataType::Float32 || view.type == DataType::Float16 || view.quantization;
  });
  // The output sets the width. Scattered reads are cheap, since neighbouring threads share their cache lines.
  const int width = packs ? std::min(pack_width(views.front()), kMaxPackWidth) : 1;
  PointwiseArguments arguments{.function = pointwise.function,
                               .activation = pointwise.activation,
                               .walk = walk_over<4>(views, width),
                               .width = width};
  for (size_t i = 0; i < views.size(); ++i) arguments.operands.at(i) = operand_of(views[i], addresses[i], width);

  if (packs) pack_across(arguments, {views.begin(), views.end()});

  if (packs) return bind_kernel(launch_packed_pointwise, arguments);
  return bind_kernel(pointwise.on_integers ? launch_integer_pointwise : launch_real_pointwise, arguments);
}

}  // namespace

Routine lower(Context& context, const Pointwise& pointwise) {
  std::vector<View> views{pointwise.output};
  views.insert(views.end(), pointwise.inputs.begin(), pointwise.inputs.end());
  std::vector<void*> addresses(views.size());
  std::ranges::transform(views, addresses.begin(), [&](const View& view) { return context.address(view); });
  return {.launches = {bind_pointwise(pointwise, views, addresses)}};
}

Launch copy(const View& from, void* source, const View& to, void* target) {
  std::array views{to, from};
  coalesce(views);
  return bind_pointwise({.on_integers = !from.is_real() && !to.is_real()}, views, std::array{target, source});
}

}  // namespace tandem::cuda
