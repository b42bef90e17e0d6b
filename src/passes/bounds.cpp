#include "passes/bounds.h"

#include <algorithm>

#include "graph/inference.h"
#include "graph/ops/detection.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/movement.h"
#include "graph/ops/reduction.h"
#include "graph/ops/reshaping.h"
#include "passes/passes.h"

namespace tandem {
namespace {

constexpr std::string_view kWayOut = "Cut the model before it, or end the model in EfficientNMS_TRT.";

int64_t elements_before(const Shape& shape, size_t axis) { return element_count(std::span(shape).first(axis)); }

Tensor first_rows(const Tensor& tensor, size_t axis, int64_t rows) {
  Shape shape = tensor.shape();
  if (rows >= shape[axis]) return tensor;
  shape[axis] = rows;
  Tensor result(tensor.type(), shape);
  const int64_t parts = result.size() > 0 ? elements_before(shape, axis) : 0;
  for (int64_t part = 0; part < parts; ++part) {
    const size_t bytes = result.bytes().size() / parts;
    std::ranges::copy(tensor.bytes().subspan(part * (tensor.bytes().size() / parts), bytes),
                      result.bytes().subspan(part * bytes).begin());
  }
  return result;
}

void infer_behind(const Node& selection, Graph& graph) {
  try {
    infer(graph);
  } catch (const InvalidInput& error) {
    const std::string_view message = error.what();
    refuse("{}, for some numbers of boxes that {} may select. {}", message.substr(0, message.rfind(kInferenceAdvice)),
           selection.describe(), kWayOut);
  }
}

Graph with_rows(Graph graph, size_t selection, int64_t rows) {
  graph.nodes[selection].attributes.insert_or_assign(std::string(kFixedRows), rows);
  infer_behind(graph.nodes[selection], graph);
  return graph;
}

/// Follows the rows of one selection through the graph, as the axis that grows when there is one more of them.
class RowTracer {
 public:
  /// `unfolded` is the graph before any shape behind the selection became a constant.
  RowTracer(const Graph& unfolded, const Graph& bounded, size_t selection)
      : graph_(bounded),
        fewer_(with_rows(unfolded, selection, kFew)),
        more_(with_rows(unfolded, selection, kFew + 1)) {}

  std::optional<size_t> row_axis(const std::string& name) const {
    if (name.empty() || !varies_in_shape(name) || !fewer_.value(name).has_static_shape()) return std::nullopt;
    for (size_t axis = 0; axis < fewer_.shape(name).size(); ++axis) {
      Shape grown = fewer_.shape(name);
      const std::optional<Shape>& real = graph_.value(name).shape;
      if (grown[axis]++ == kFew && grown == more_.value(name).shape && real && real->size() == grown.size())
        return axis;
    }
    return std::nullopt;
  }

  /// Whether the value is the same for any number of rows, but for having that many.
  bool ignores_count(const std::string& name) const {
    const std::optional<size_t> axis = row_axis(name);
    if (varies_in_shape(name) && !axis) return false;
    const Tensor* fewer = fewer_.constant(name);
    const auto agrees = [&](const Graph& graph) {
      const Tensor* other = graph.constant(name);
      if (!other || !fewer) return other == fewer;
      if (!axis) return other->bytes().data() == fewer->bytes().data() || *other == *fewer;
      return first_rows(*other, *axis, kFew) == first_rows(*fewer, *axis, other->shape()[*axis]);
    };
    return agrees(more_) && agrees(graph_);
  }

  /// Whether each row of the node's results follows from that row of its inputs alone.
  bool keeps_rows_apart(const Node& node) const {
    const auto has_rows = [&](const std::string& name) { return row_axis(name).has_value(); };
    for (size_t input = 0; input < node.inputs.size(); ++input) {
      const bool is_shape = input == 1 && node.is_any_of({"Expand", "Reshape"});
      if (node.has_input(input) && !is_shape && !ignores_count(node.inputs[input])) return false;
    }
    const auto varies = [&](const std::string& name) { return !name.empty() && varies_in_shape(name); };
    if (std::ranges::none_of(node.inputs, varies) && std::ranges::none_of(node.outputs, varies)) return true;
    if (!std::ranges::all_of(node.outputs, has_rows)) return false;

    const Call call(graph_, node);
    const std::optional<size_t> axis = row_axis(node.inputs.front());
    if (node.is("Gather")) return !axis || *axis != call.axis(0);
    if (node.is_any_of({"GatherElements", "GatherND"})) return !axis;
    if (node.is("Slice") && axis) {
      const AxisRange range = slice_ranges(call)[*axis];
      return range.start == 0 && range.step == 1;
    }
    if (only_reshapes(node) && axis) {
      return elements_before(fewer_.shape(node.inputs[0]), *axis) ==
             elements_before(fewer_.shape(node.outputs[0]), *row_axis(node.outputs[0]));
    }
    // These could mix rows only by changing their number.
    return scalar_function_of(call) || reduce_op_of(node) ||
           node.is_any_of(
               {"ArgMax", "ArgMin", "Cast", "Clip", "Concat", "Expand", "MatMul", "Split", "Tile", "Transpose"});
  }

 private:
  /// Above 1, which broadcasts, and below any limit that a Slice is likely to put on the rows.
  static constexpr int64_t kFew = 2;

  bool varies_in_shape(const std::string& name) const { return fewer_.value(name).shape != more_.value(name).shape; }

  const Graph& graph_;
  Graph fewer_;
  Graph more_;
};

/// Fixes the rows of each selection that can be bounded, and returns their places. The graph is not inferred anew.
std::vector<size_t> fix_rows(Graph& graph) {
  const auto is_static = [&](const std::string& name) { return graph.value(name).has_static_shape(); };
  std::vector<size_t> selections;
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    Node& node = graph.nodes[index];
    if (!node.is("NonMaxSuppression") || !std::ranges::all_of(node.reads(), is_static)) continue;
    concerning(node.describe(), [&] {
      node.attributes.erase(std::string(kFixedRows));
      if (infer_outputs(Call(graph, node))[0].has_static_shape()) return;
      node.attributes.emplace(kFixedRows, most_selected_rows(Call(graph, node)));
      node.outputs.push_back(graph.add_value(node.name + "_count", {}));
      selections.push_back(index);
    });
  }
  return selections;
}

}  // namespace

std::vector<BoundedOutput> bound_selections(Graph& graph) {
  const std::vector<size_t> selections = fix_rows(graph);
  if (selections.empty()) return {};
  const Graph unfolded = graph;
  infer_behind(graph.nodes[selections.front()], graph);

  std::vector<BoundedOutput> bounded;
  for (const size_t index : selections) {
    const Node& selection = graph.nodes[index];
    const RowTracer tracer(unfolded, graph, index);
    for (const Node& node : graph.nodes) {
      if (&node == &selection || graph.is_folded(node)) continue;
      if (concerning(node.describe(), [&] { return tracer.keeps_rows_apart(node); })) continue;
      refuse("{} does not work box by box on what {} selects, and the number of those depends on the data. {}",
             node.describe(), selection.describe(), kWayOut);
    }
    for (size_t output = 0; output < unfolded.outputs.size(); ++output) {
      const std::string& name = unfolded.outputs[output];
      if (!tracer.ignores_count(name)) {
        refuse(
            "the output '{}' follows from the number of boxes that {} selects. Remove it, and use the length of "
            "another output.",
            name, selection.describe());
      }
      if (const std::optional<size_t> axis = tracer.row_axis(name)) {
        bounded.push_back({output, *axis});
        graph.outputs.push_back(selection.outputs[1]);
      }
    }
  }
  remove_dead_nodes(graph);
  return bounded;
}

std::vector<Tensor> without_padding(std::vector<Tensor> outputs, std::span<const BoundedOutput> bounded) {
  for (const auto& [output, axis] : bounded | std::views::reverse) {
    outputs[output] = first_rows(outputs[output], axis, outputs.back().integer(0));
    outputs.pop_back();
  }
  return outputs;
}

}  // namespace tandem
