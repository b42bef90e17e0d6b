#include "backends/cuda/kernels/pointwise.h"

#include <algorithm>

#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/lowering.h"

namespace tandem::cuda {
namespace {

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
  return bind_pointwise({}, views, std::array{target, source});
}

}  // namespace tandem::cuda
