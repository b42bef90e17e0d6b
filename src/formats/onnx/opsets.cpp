#include "formats/onnx/opsets.h"

#include <algorithm>
#include <array>

#include "graph/lifted_inputs.h"
#include "graph/op.h"
#include "graph/ops/normalization.h"
#include "graph/ops/reduction.h"
#include "graph/ops/sampling.h"

namespace tandem {
namespace {

/// A parameter that was an attribute before `since`, and is an input from then on.
struct MovedParameter {
  enum class Kind : uint8_t { Ints, Int, Float };

  std::string_view op;
  std::string_view attribute;
  size_t input;
  int64_t since;
  Kind kind = Kind::Ints;
};

using Kind = MovedParameter::Kind;

constexpr auto kMovedParameters = std::to_array<MovedParameter>({
    {"Clip", "min", 1, 11, Kind::Float},
    {"Clip", "max", 2, 11, Kind::Float},
    {"Dropout", "ratio", 1, 12, Kind::Float},
    {"Pad", "pads", 1, 11},
    {"Pad", "value", 2, 11, Kind::Float},
    {"Slice", "starts", 1, 10},
    {"Slice", "ends", 2, 10},
    {"Slice", "axes", 3, 10},
    {"Split", "split", 1, 13},
    {"Squeeze", "axes", 1, 13},
    {"TopK", "k", 1, 10, Kind::Int},
    {"Unsqueeze", "axes", 1, 13},
});

std::vector<MovedParameter> moved_parameters(const Node& node) {
  if (reduce_op_of(node)) return {{node.op, "axes", 1, node.is("ReduceSum") ? 13 : 18}};
  std::vector<MovedParameter> moved;
  std::ranges::copy_if(kMovedParameters, std::back_inserter(moved),
                       [&](const auto& entry) { return entry.op == node.op; });
  return moved;
}

void set_input(Node& node, size_t index, std::string name) {
  node.inputs.resize(std::max(node.inputs.size(), index + 1));
  node.inputs[index] = std::move(name);
}

void set_constant_input(Graph& graph, Node& node, size_t index, const Tensor& tensor) {
  set_input(node, index, graph.add_constant(lifted_input_name(node, index), tensor));
}

Tensor float_list(const std::vector<float>& values) { return Tensor::from_floats({std::ssize(values)}, values); }

void attribute_to_input(Graph& graph, Node& node, const MovedParameter& moved) {
  if (!node.has(moved.attribute)) return;
  const auto as_tensor = [&] {
    if (moved.kind == Kind::Float) return Tensor::scalar(node.get<float>(moved.attribute));
    return Tensor::list(moved.kind == Kind::Int ? Shape{node.get<int64_t>(moved.attribute)}
                                                : node.get_ints(moved.attribute));
  };
  set_constant_input(graph, node, moved.input, as_tensor());
  node.attributes.erase(std::string(moved.attribute));
}

void input_to_attribute(const Graph& graph, Node& node, const MovedParameter& moved) {
  if (!node.has_input(moved.input)) return;
  const Tensor* value = graph.constant(node.inputs[moved.input]);
  if (!value) refuse("its '{}' is computed at run time, which needs opset {}", moved.attribute, moved.since);
  Attribute& attribute = node.attributes[std::string(moved.attribute)];
  switch (moved.kind) {
    case Kind::Ints: attribute = value->to_ints(); break;
    case Kind::Int: attribute = value->to_ints().at(0); break;
    case Kind::Float: attribute = value->to_floats().at(0); break;
  }
  node.inputs[moved.input].clear();
}

void upgrade_constant(Node& node) {
  if (node.attributes.size() != 1) invalid("a Constant must have one attribute");
  const auto as_tensor = [&](const std::string& name) {
    if (name == "value_float") return Tensor::scalar(node.get<float>(name));
    if (name == "value_floats") return float_list(node.get<std::vector<float>>(name));
    if (name == "value_int") return Tensor::from_ints({}, {node.get<int64_t>(name)});
    if (name == "value_ints") return Tensor::list(node.get_ints(name));
    if (name == "value") return node.get<Tensor>(name);
    refuse("tandem does not read a Constant's '{}'. Export the model with dense, numeric constants.", name);
  };
  node.attributes = {{"value", as_tensor(node.attributes.begin()->first)}};
}

/// The standard `nearest_mode` that is the same as kCeilIfShrinking at these scales. Empty if none is.
std::string standard_nearest_mode(const Tensor* scales) {
  if (scales == nullptr) return {};
  const std::vector<float> values = scales->to_floats();
  if (std::ranges::all_of(values, [](float scale) { return scale >= 1; })) return "floor";
  return std::ranges::all_of(values, [](float scale) { return scale <= 1; }) ? "ceil" : "";
}

void upgrade_resize(Graph& graph, Node& node) {
  if (node.has("scales")) set_constant_input(graph, node, 1, float_list(node.get<std::vector<float>>("scales")));
  if (node.inputs.size() != 2) invalid("it needs an input and scales");
  const std::string mode = node.get_string("mode", "nearest");
  // An Upsample only enlarges.
  const std::string rounding(node.is("Upsample") || mode != "nearest" ? "floor" : kCeilIfShrinking);
  node.op = "Resize";
  node.attributes = {{"mode", mode == "bilinear" ? "linear" : mode},
                     {"coordinate_transformation_mode", "asymmetric"},
                     {"nearest_mode", rounding}};
  node.inputs.insert(node.inputs.begin() + 1, "");
}

void downgrade_resize(Graph& graph, Node& node, int64_t opset) {
  const auto is_empty = [&](size_t input) { return graph.value(node.inputs[input]).shape == Shape{0}; };
  const Tensor* scales = node.has_input(2) ? graph.constant(node.inputs[2]) : nullptr;
  const std::string rounding = node.get_string("nearest_mode", "round_prefer_floor");
  const std::string standard = standard_nearest_mode(scales);
  if (opset >= 11) {
    if (rounding == kCeilIfShrinking) {
      if (standard.empty()) refuse("it may round each axis in another way, as only opset 10 does");
      node.attributes["nearest_mode"] = standard;
    }
    // Opsets 11 and 12 mark an unused roi or scales by an empty tensor; later ones leave it out.
    for (size_t input = 1; input <= 2; ++input) {
      if (opset < 13 && !node.has_input(input)) set_constant_input(graph, node, input, float_list({}));
      if (opset >= 13 && node.has_input(input) && is_empty(input)) node.inputs[input].clear();
    }
    if (opset >= 13 && node.get_string("coordinate_transformation_mode", "") == "tf_half_pixel_for_nn") {
      refuse("its coordinates 'tf_half_pixel_for_nn' end with opset 12");
    }
    return;
  }

  const std::string mode = node.get_string("mode", "nearest");
  // With scales that are computed, only an Upsample of the source is known to enlarge.
  const bool enlarges = standard == "floor" || graph.opsets.at("") < 10;
  const bool old_rounding = rounding == kCeilIfShrinking || rounding == (enlarges ? "floor" : standard);
  if (node.has_input(3) || node.has("axes") || node.get_flag("antialias") ||
      node.get_string("coordinate_transformation_mode", "") != "asymmetric" ||
      !(mode == "linear" || (mode == "nearest" && old_rounding)) || (opset < 10 && !enlarges)) {
    refuse("its sizes or modes need opset 11");
  }
  node.attributes = {{"mode", mode}};
  node.inputs = {node.inputs[0], node.inputs[2]};
  if (opset < 10) node.op = "Upsample";
  if (opset < 9 && scales) {
    node.attributes["scales"] = scales->to_floats();
    node.inputs.pop_back();
  }
}

/// Before opset 13 a softmax spans all axes from `axis` on. Where that matters, the node is wrapped so that it does
/// not.
std::vector<Node> downgrade_softmax(Graph& graph, Node node, int64_t opset) {
  const bool spans = node.get_flag(kSpansTrailingAxes);
  node.attributes.erase(std::string(kSpansTrailingAxes));
  if (spans == (opset < 13)) return {node};
  const std::string input = node.inputs[0];
  const std::string output = node.outputs[0];
  if (!graph.value(input).shape) refuse("its meaning changes with opset 13, and the rank of its input is unknown");
  const size_t last = graph.shape(input).size() - 1;
  const auto axis = static_cast<int64_t>(Call(graph, node).axis(-1));
  node.attributes["axis"] = axis;
  if (std::cmp_equal(axis, last)) return {node};

  const auto helper = [&](const std::string& op, std::vector<std::string> inputs, const std::string& result) {
    return Node{.name = fmt::format("{}_{}", result, op), .op = op, .inputs = std::move(inputs), .outputs = {result}};
  };
  node.inputs[0] = graph.add_value(node.name + "_input", {});
  node.outputs[0] = graph.add_value(node.name + "_output", {});
  if (spans) {
    node.attributes["axis"] = int64_t{1};
    Node flatten = helper("Flatten", {input}, node.inputs[0]);
    flatten.attributes["axis"] = axis;
    const std::string shape = graph.add_value(node.name + "_shape", {});
    return {flatten, node, helper("Shape", {input}, shape), helper("Reshape", {node.outputs[0], shape}, output)};
  }

  node.attributes["axis"] = static_cast<int64_t>(last);
  const std::vector<size_t> axes = axes_between(0, last + 1);
  std::vector<int64_t> swapped(axes.begin(), axes.end());
  std::swap(swapped[axis], swapped[last]);
  Node before = helper("Transpose", {input}, node.inputs[0]);
  Node after = helper("Transpose", node.outputs, output);
  before.attributes["perm"] = after.attributes["perm"] = swapped;
  return {before, node, after};
}

void downgrade_split(Graph& graph, Node& node, int64_t opset) {
  const bool may_be_uneven = node.attributes.erase("num_outputs") > 0;
  if (node.has_input(1)) return;
  if (opset >= 18) {
    node.attributes["num_outputs"] = static_cast<int64_t>(node.outputs.size());
  } else if (may_be_uneven) {
    Shape lengths;
    for (const std::string& part : node.outputs) {
      lengths.push_back(graph.value(part).shape ? graph.shape(part)[Call(graph, node).axis(0)] : kDynamic);
    }
    if (!is_static(lengths)) refuse("its 'num_outputs' on a dynamic axis needs opset 18");
    set_constant_input(graph, node, 1, Tensor::list(lengths));
  }
}

/// A GroupNormalization has a scale and a bias for each group before opset 21, and for each channel since.
void require_group_parameters(const Graph& graph, const Node& node, int64_t opset) {
  const Call call(graph, node);
  bool fits = (opset < 21) == (graph.opsets.at("") < 21);
  if (call.value(0).has_static_shape() && call.value(1).has_static_shape()) {
    fits = call.shape(1) == Shape{opset < 21 ? node.get<int64_t>("num_groups") : call.shape(0)[1]};
  }
  if (!fits) refuse("its scale and bias change their meaning with opset 21");
}

/// Before opset 11 axes cannot count from the end.
void make_axes_positive(const Graph& graph, Node& node) {
  if (!node.has_input(0) || !graph.value(node.inputs[0]).shape) return;
  const auto rank = std::ssize(graph.shape(node.inputs[0]));
  if (node.get_int("axis", 0) < 0) node.attributes["axis"] = node.get<int64_t>("axis") + rank;
  if (!node.has("axes")) return;
  Shape axes = node.get_ints("axes");
  for (int64_t& axis : axes) axis += axis < 0 ? rank + (node.is("Unsqueeze") ? std::ssize(axes) : 0) : 0;
  node.attributes["axes"] = axes;
}

bool is_softmax(const Node& node) { return node.is("Softmax") || node.is("LogSoftmax"); }

}  // namespace

void upgrade_node(Graph& graph, Node& node, int64_t opset) {
  // Whatever the opset: some exporters keep writing an attribute after it has become an input.
  for (const MovedParameter& moved : moved_parameters(node)) attribute_to_input(graph, node, moved);

  if (node.is("Constant")) upgrade_constant(node);
  if (node.is("Upsample") || (node.is("Resize") && opset < 11)) upgrade_resize(graph, node);
  if (node.is("Scatter")) node.op = "ScatterElements";
  if (node.is("BatchNormalization")) node.attributes.erase("spatial");
  if (node.is("GridSample") && node.get_string("mode", "").starts_with("bi")) {
    node.attributes["mode"] = node.get<std::string>("mode").substr(2);
  }
  if (is_softmax(node) && opset < 13) {
    node.attributes.try_emplace("axis", int64_t{1});
    node.attributes[std::string(kSpansTrailingAxes)] = int64_t{1};
  }
}

std::vector<Node> downgrade_node(Graph& graph, Node node, int64_t opset) {
  if (node.is("Resize")) downgrade_resize(graph, node, opset);
  if (node.is("Split")) downgrade_split(graph, node, opset);
  if (node.is("ScatterElements") && opset < 11) node.op = "Scatter";
  if (node.is("GridSample") && opset < 20 && node.get_string("mode", "nearest") != "nearest") {
    node.attributes["mode"] = "bi" + node.get<std::string>("mode");
  }
  if (node.is("GroupNormalization")) require_group_parameters(graph, node, opset);
  if (node.is("Gemm") && opset < 11 && !node.has_input(2)) {
    set_constant_input(graph, node, 2, Tensor(graph.value(node.inputs[0]).type, {1}));
  }
  if (node.is("Slice") && opset < 10 && node.has_input(4)) {
    const Tensor* steps = graph.constant(node.inputs[4]);
    if (steps == nullptr || steps->to_ints() != Shape(steps->size(), 1)) refuse("its steps need opset 10");
    node.inputs.pop_back();
  }

  for (const MovedParameter& moved : moved_parameters(node)) {
    if (opset < moved.since) input_to_attribute(graph, node, moved);
    // What came from a float attribute must take the data's type as an input.
    const Tensor* value = node.has_input(moved.input) ? graph.constant(node.inputs[moved.input]) : nullptr;
    const DataType type = graph.value(node.inputs[0]).type;
    if (value && moved.kind == Kind::Float && is_floating(type) && value->type() != type) {
      set_constant_input(graph, node, moved.input, value->cast(type));
    }
  }
  while (!node.inputs.empty() && node.inputs.back().empty()) node.inputs.pop_back();
  if (opset < 11) make_axes_positive(graph, node);
  return is_softmax(node) ? downgrade_softmax(graph, std::move(node), opset) : std::vector{std::move(node)};
}

}  // namespace tandem
