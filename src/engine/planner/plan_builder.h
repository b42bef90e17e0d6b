#pragma once

#include "backends/plan.h"
#include "engine/planner/quantization.h"
#include "engine/planner/slots.h"

namespace tandem {

using AxisOrder = std::vector<size_t>;

/// A plan in the making: it knows where each of the graph's values lies, and collects buffers and steps.
class PlanBuilder {
 public:
  PlanBuilder(const Graph& graph, const std::vector<Layer>& layers, Abilities abilities);

  const Graph& graph() const { return graph_; }
  bool is_flexible() const { return abilities_.flexible; }
  bool takes_sliced_images() const { return abilities_.sliced_images; }
  DataType working_type() const { return plan_.working_type; }
  /// The type in which a value of this type is kept between layers.
  DataType stored_type(DataType type) const { return is_floating(type) ? working_type() : type; }

  /// Where the value lies, which may be quantized.
  View stored(const std::string& value);
  /// Never quantized: such a value is converted when it is first asked for.
  View view(const std::string& value) { return dequantized(stored(value)); }
  void define(const std::string& value, View view);
  bool is_constant(const View& view) const { return plan_.constant_under(view) != nullptr; }

  View constant(const Tensor& tensor);
  View allocate(DataType type, const Shape& shape, const AxisOrder& order);
  /// Gives a buffer to a dense view that has none.
  View allocate(View layout);
  /// Allocates the value in its stored type, and defines it.
  View allocate_value(const std::string& value, const AxisOrder& order);

  /// A dense view with no buffer, quantized if all the value's readers would have it so.
  View layout_for(const std::string& value, const AxisOrder& order) const;
  /// Defines the value, for an operation that can write `layout` and whatever else of its type it `accepts`.
  /// Where it can, it puts the value straight into the concatenation that reads it.
  View place_value(const std::string& value, const View& layout, const std::function<bool(const View&)>& accepts);
  Slots& slots() { return slots_; }

  /// The view itself if it is dense in this type and order, and otherwise a copy that is. Copies are made once.
  View dense(const View& view, DataType type, const AxisOrder& order);
  View quantized(const View& view, Quantization quantization);
  View dequantized(const View& view);
  /// A view under the new shape where strides allow, and otherwise a copy.
  View reshape(const View& view, const Shape& shape);

  /// The steps added from now on are this layer's.
  void begin_layer(size_t layer) { layer_ = layer; }
  void add(Operation operation) { plan_.steps.push_back({std::move(operation), layer_}); }
  /// The inputs are broadcast to the output.
  void pointwise(ScalarFunction function, std::vector<View> inputs, View output, ScalarFunction activation = {});
  void copy(const View& from, const View& to) { pointwise({}, {from}, to); }

  /// Brings a value into the type and layout in which the user reads it.
  void bind_output(size_t index);
  Plan finish() &&;

 private:
  struct Copy {
    View source;
    View copy;
  };

  View copy_once(const View& view, const View& layout);

  const Graph& graph_;
  Abilities abilities_;
  Quantizations wanted_;
  Slots slots_;
  Plan plan_;
  std::unordered_map<std::string, View> views_;
  std::unordered_multimap<size_t, Copy> copies_;  ///< By the source's buffer.
  size_t layer_ = 0;
};

/// The layout for a result of this rank that follows the largest of these views that has a layout of its own.
AxisOrder order_like(const PlanBuilder& builder, const std::vector<View>& views, size_t rank);

}  // namespace tandem
