#include "dla/fitting/types.h"

#include <algorithm>

#include "dla/parser/parser.h"
#include "dla/rewrites/families.h"
#include "graph/ops/elementwise.h"

namespace tandem::dla {
namespace {

bool touches(const Graph& graph, const Node& node, DataType type) {
  const auto has_type = [&](const std::string& name) { return !name.empty() && graph.value(name).type == type; };
  return std::ranges::any_of(node.reads(), has_type) || std::ranges::any_of(node.outputs, has_type);
}

/// Whether the meaning of some node rests on the type, or may.
bool is_pinned(const Graph& graph, DataType type) {
  return std::ranges::any_of(graph.nodes, [&](const Node& node) {
    return (!find_op(node) || node.op.ends_with("uantizeLinear")) && touches(graph, node, type);
  });
}

bool is_at_boundary(const Graph& graph, DataType type) {
  const auto has_type = [&](const std::string& name) { return graph.value(name).type == type; };
  return std::ranges::any_of(graph.inputs, has_type) || std::ranges::any_of(graph.outputs, has_type);
}

/// Integers that are only moved and then cast, such as an image of bytes, can be floats from the start.
DataType stand_in_for(const Graph& graph, DataType type) {
  const auto computes = [&](const Node& node) {
    const bool makes_them = node.is("Cast") && graph.value(node.outputs[0]).type == type;
    return touches(graph, node, type) && (makes_them || node.is("Gather") || node.is("Resize") ||
                                          node.op.starts_with("Reduce") || scalar_function_of(Call(graph, node)));
  };
  return is_floating(type) || (size_of(type) < 4 && std::ranges::none_of(graph.nodes, computes)) ? DataType::Float32
                                                                                                 : DataType::Int32;
}

/// Returns the user's nodes that this changed.
std::vector<Origin> retype(Graph& graph, DataType from, DataType to) {
  std::vector<Origin> changed;
  for (Node& node : graph.nodes) {
    if (!touches(graph, node, from)) continue;
    std::ranges::copy(node.origins, std::back_inserter(changed));
    if (node.is("Cast") && graph.value(node.outputs[0]).type == from) node.attributes["to"] = static_cast<int64_t>(to);
    if (node.is("ConstantOfShape") && graph.value(node.outputs[0]).type == from) {
      node.attributes.insert_or_assign("value",
                                       (node.has("value") ? node.get<Tensor>("value") : Tensor(to, {1})).cast(to));
    }
  }
  for (auto& [name, value] : graph.values) {
    if (value.type != from) continue;
    value.type = to;
    if (value.constant) value.constant = value.constant->cast(to);
  }
  return changed;
}

}  // namespace

void narrow_types(Draft& draft, const Goal& goal) {
  using enum DataType;
  const auto objections_to = [&](const Graph& graph) { return parser_objections(graph, goal.terms.target.trt).size(); };
  size_t objections = objections_to(draft.graph);
  for (const DataType type : {Float64, BFloat16, UInt8, Int16, UInt16, UInt32, UInt64}) {
    if (objections == 0) return;
    // Integers never reach the body, so with a split they can stay as they are in the other parts.
    const bool stays_outside = goal.terms.keeps_io || (goal.terms.splits && goal.wants_dla && !is_floating(type));
    if (is_pinned(draft.graph, type) || (stays_outside && is_at_boundary(draft.graph, type))) continue;
    Draft narrowed = draft;
    narrowed.edits.push_back({kNarrowTypes, retype(narrowed.graph, type, stand_in_for(draft.graph, type))});
    narrowed.tidy();
    if (const size_t left = objections_to(narrowed.graph); left < objections) {
      objections = left;
      draft = std::move(narrowed);
    }
  }
}

}  // namespace tandem::dla
