#include "engine/planner/operands.h"

#include <numeric>

namespace tandem {

View in_type(PlanBuilder& builder, const View& view, DataType type) {
  return view.type == type ? view : builder.dense(view, type, view.axis_order());
}

View with_unit_axes(View view, size_t at, size_t count) {
  view.shape.insert(view.shape.begin() + static_cast<ptrdiff_t>(at), count, 1);
  view.strides.insert(view.strides.begin() + static_cast<ptrdiff_t>(at), count, 0);
  return view;
}

View counting(PlanBuilder& builder, int64_t length) {
  const Tensor numbers(DataType::Int64, {length});
  std::iota(numbers.elements<int64_t>().begin(), numbers.elements<int64_t>().end(), int64_t{0});
  return builder.constant(numbers);
}

}  // namespace tandem
