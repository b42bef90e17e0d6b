#include "engine/planner/plan_builder.h"

#include <algorithm>

#include "engine/planner/arena.h"
#include "engine/planner/chains.h"

namespace tandem {

PlanBuilder::PlanBuilder(const Graph& graph, const std::vector<Layer>& layers, Abilities abilities)
    : graph_(graph),
      abilities_(abilities),
      plan_{.working_type = abilities.float16 ? DataType::Float16 : DataType::Float32} {
  if (is_flexible()) wanted_ = wanted_quantizations(graph, layers);
  if (is_flexible() || takes_sliced_images()) slots_ = Slots(layers);
  for (const std::string& name : graph.inputs) {
    const Shape& shape = graph.shape(name);
    define(name, plan_.inputs.emplace_back(allocate(graph.value(name).type, shape, row_major_order(shape.size()))));
  }
  plan_.outputs.resize(graph.outputs.size());
}

View PlanBuilder::stored(const std::string& value) {
  if (!views_.contains(value)) define(value, constant(graph_.value(value).constant.value()));
  return views_.at(value);
}

void PlanBuilder::define(const std::string& value, View view) { views_.insert_or_assign(value, std::move(view)); }

View PlanBuilder::constant(const Tensor& tensor) {
  View view = allocate(tensor.type(), tensor.shape(), row_major_order(tensor.rank()));
  plan_.buffers.back().constant = tensor;
  return view;
}

View PlanBuilder::allocate(DataType type, const Shape& shape, const AxisOrder& order) {
  return allocate(dense_view(type, shape, order));
}

View PlanBuilder::allocate(View layout) {
  layout.buffer = plan_.buffers.size();
  plan_.buffers.push_back({.bytes = byte_count(layout.type, layout.shape)});
  return layout;
}

View PlanBuilder::allocate_value(const std::string& value, const AxisOrder& order) {
  const View view = allocate(stored_type(graph_.value(value).type), graph_.shape(value), order);
  define(value, view);
  return view;
}

View PlanBuilder::layout_for(const std::string& value, const AxisOrder& order) const {
  const auto wanted = wanted_.find(value);
  if (wanted != wanted_.end()) return dense_view(wanted->second, graph_.shape(value), order);
  return dense_view(stored_type(graph_.value(value).type), graph_.shape(value), order);
}

View PlanBuilder::place_value(const std::string& value, const View& layout,
                              const std::function<bool(const View&)>& accepts) {
  const std::optional<View> slot = slots_.find(*this, value, layout);
  const View view = slot && accepts(*slot) ? *slot : allocate(layout);
  define(value, view);
  return view;
}

View PlanBuilder::dense(const View& view, DataType type, const AxisOrder& order) {
  View layout = dense_view(type, view.shape, order);
  if (view.type == type) layout.quantization = view.quantization;
  if (view.type != type || !view.is_dense(order)) return copy_once(view, layout);
  layout.buffer = view.buffer;
  layout.offset = view.offset;
  return layout;
}

View PlanBuilder::quantized(const View& view, Quantization quantization) {
  if (view.quantization && view.quantization->scale == quantization.scale) return view;
  return copy_once(view, dense_view(quantization, view.shape, view.axis_order()));
}

View PlanBuilder::dequantized(const View& view) {
  return view.quantization ? dense(view, working_type(), view.axis_order()) : view;
}

View PlanBuilder::copy_once(const View& view, const View& layout) {
  const auto [first, last] = copies_.equal_range(view.buffer);
  const auto made = std::find_if(first, last, [&](const auto& entry) {
    const auto& [source, copy] = entry.second;
    return source == view && copy.has_format_of(layout) && copy.strides == layout.strides;
  });
  if (made != last) return made->second.copy;

  const View result = allocate(layout);
  copy(view, result);
  copies_.emplace(view.buffer, Copy{view, result});
  return result;
}

View PlanBuilder::reshape(const View& view, const Shape& shape) {
  if (view.shape == shape) return view;
  if (const std::optional<View> reshaped = view.reshaped(shape)) return *reshaped;

  // Of the two usual layouts, take the one in which the source's neighbours stay closer. That keeps a channel shuffle
  // channels-last with one copy.
  const size_t innermost = view.axis_order().back();
  const auto distance_in = [&](const AxisOrder& order) {
    const std::optional<View> seen = View{.shape = shape, .strides = dense_strides(shape, order)}.reshaped(view.shape);
    return seen ? seen->strides[innermost] : std::numeric_limits<int64_t>::max();
  };
  const AxisOrder order =
      std::ranges::min({row_major_order(shape.size()), channels_last_order(shape.size())}, {}, distance_in);
  View result = allocate(stored_type(view.type), shape, order);
  result.quantization = view.quantization;
  copy(view, *result.reshaped(view.shape));
  return result;
}

void PlanBuilder::pointwise(ScalarFunction function, std::vector<View> inputs, View output, ScalarFunction activation) {
  if (output.size() == 0) return;
  std::vector<View> views{std::move(output)};
  for (const View& input : inputs) views.push_back(input.broadcast_to(views.front().shape));
  coalesce(views);
  inputs.assign(views.begin() + 1, views.end());
  // As for a part that was written straight into its concatenation.
  if (function.op == ScalarOp::Identity && activation.op == ScalarOp::Identity && inputs[0] == views[0]) return;
  const bool on_integers = std::ranges::none_of(views, &View::is_real);
  add(Pointwise{function, std::move(inputs), views.front(), activation, on_integers});
}

void PlanBuilder::bind_output(size_t index) {
  const std::string& name = graph_.outputs[index];
  const DataType type = graph_.value(name).type;
  const View source = type == DataType::Float32 ? stored(name) : view(name);
  const AxisOrder order = row_major_order(source.rank());
  const bool fills_buffer = byte_count(source.type, source.shape) == plan_.buffers[source.buffer].bytes;
  if (fills_buffer && !is_constant(source)) {
    plan_.outputs[index] = dense(source, type, order);
  } else {
    plan_.outputs[index] = allocate(type, source.shape, order);
    copy(source, plan_.outputs[index]);
  }
}

Plan PlanBuilder::finish() && {
  if (abilities_.chain_threads > 0) chain_steps(plan_, abilities_.chain_threads);
  lay_out_arena(plan_);
  return std::move(plan_);
}

AxisOrder order_like(const PlanBuilder& builder, const std::vector<View>& views, size_t rank) {
  const View* largest = nullptr;
  for (const View& view : views) {
    const bool repeats = std::ranges::find(view.strides, 0) != view.strides.end();
    if (view.rank() != rank || repeats || builder.is_constant(view)) continue;
    if (!largest || view.size() > largest->size()) largest = &view;
  }
  return largest ? largest->axis_order() : row_major_order(rank);
}

}  // namespace tandem
