#include <algorithm>

#include "graph/ops/families.h"
#include "graph/ops/window.h"

namespace tandem {
namespace {

std::vector<Value> infer_average_pool(const Call& call) {
  const Window window = window_of(call);
  return {{call.type(0), result_shape(call.shape(0)[0], call.shape(0)[1], window)}};
}

std::vector<Value> infer_max_pool(const Call& call) {
  const Value values = infer_average_pool(call)[0];
  return {values, {DataType::Int64, values.shape}};
}

/// Calls `visit(members, place, at)` for each element of the output, with the input positions in its window.
template <class Visit>
void for_each_window(const Call& call, const Window& window, const Shape& output, const Visit& visit) {
  const Shape space = spatial_dimensions(call.shape(0));
  const int64_t plane = element_count(space);
  std::vector<int64_t> members;
  for_each_index(output, [&](const Shape& index, int64_t at) {
    const int64_t base = (index[0] * output[1] + index[1]) * plane;
    const auto place = std::span(index).subspan(2);
    members.clear();
    for_each_tap(window, place, space, [&](int64_t position, int64_t) { members.push_back(base + position); });
    visit(members, place, at);
  });
}

/// The same element's position when the spatial axes are counted from the first, as `storage_order` 1 asks.
int64_t column_major(int64_t position, const Shape& space) {
  int64_t within = 0;
  for (size_t axis = space.size(); axis-- > 0; position /= space[axis]) {
    within = within * space[axis] + position % space[axis];
  }
  return position * element_count(space) + within;
}

void evaluate_max_pool(const Call& call, std::span<Tensor> outputs) {
  const Tensor& input = call.tensor(0);
  for_each_window(call, window_of(call), outputs[0].shape(), [&](const auto& members, auto, int64_t at) {
    if (members.empty()) {
      outputs[0].set_real(at, std::numeric_limits<float>::lowest());
      return;
    }
    const int64_t best = std::ranges::max(members, {}, [&](int64_t member) { return input.real(member); });
    outputs[0].copy_element(at, input, best);
    if (outputs.size() < 2) return;
    const bool by_column = call.node.get_flag("storage_order");
    outputs[1].set_integer(at, by_column ? column_major(best, spatial_dimensions(input.shape())) : best);
  });
}

/// The taps that fall on the input or its pads; with `ceil_mode` the last window may reach past both.
int64_t padded_count(const Window& window, std::span<const int64_t> place, const Shape& space) {
  int64_t count = 1;
  for (size_t axis = 0; axis < window.rank(); ++axis) {
    const int64_t left =
        window.pads_begin[axis] + space[axis] + window.pads_end[axis] - place[axis] * window.strides[axis];
    count *= std::min(window.kernel[axis], ceil_div(left, window.dilations[axis]));
  }
  return count;
}

void evaluate_average_pool(const Call& call, std::span<Tensor> outputs) {
  const Window window = window_of(call);
  const Shape space = spatial_dimensions(call.shape(0));
  const bool counts_pads = call.node.get_flag("count_include_pad");
  for_each_window(call, window, outputs[0].shape(), [&](const auto& members, auto place, int64_t at) {
    double sum = 0;
    for (const int64_t member : members) sum += call.tensor(0).real(member);
    outputs[0].set_real(
        at, sum / static_cast<double>(counts_pads ? padded_count(window, place, space) : std::ssize(members)));
  });
}

}  // namespace

std::vector<OpDefinition> pooling_ops() {
  return {
      {"AveragePool", 1, 1, infer_average_pool, evaluate_average_pool},
      {"MaxPool", 1, 1, infer_max_pool, evaluate_max_pool},
  };
}

}  // namespace tandem
