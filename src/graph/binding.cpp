#include <fmt/ranges.h>

#include <algorithm>

#include "graph/inference.h"
#include "graph/tensor_names.h"

namespace tandem {
namespace {

using Symbols = std::map<std::string, int64_t>;

void bind_input(const std::string& name, Value& input, const Shape& shape) {
  if (shape.size() > limits::kRank) invalid("the shape for '{}' has more than {} dimensions", name, limits::kRank);
  if (std::ranges::any_of(shape, [](int64_t dimension) { return dimension < kDynamic; }))
    invalid("the input '{}' cannot be {}. Give dimensions that are not negative.", name, to_string(shape));
  if (input.shape && !may_equal(*input.shape, shape)) {
    invalid(
        "the input '{}' is {} and cannot be {}. Only dynamic dimensions can be set; to change another, export the "
        "model again.",
        name, to_string(*input.shape), to_string(shape));
  }
  element_count(shape);
  Shape bound = shape;
  for (size_t axis = 0; input.shape && axis < bound.size(); ++axis) {
    if (bound[axis] == kDynamic) bound[axis] = (*input.shape)[axis];
  }
  input.shape = std::move(bound);
}

/// Calls `visit(symbol, dimension)` for each named dimension of the value.
template <class Visit>
void for_each_symbol(Value& value, const Visit& visit) {
  for (size_t axis = 0; value.shape && axis < std::min(value.shape->size(), value.dimension_names.size()); ++axis) {
    if (!value.dimension_names[axis].empty()) visit(value.dimension_names[axis], (*value.shape)[axis]);
  }
}

}  // namespace

void bind_shapes(Graph& graph, const InputShapes& shapes) {
  InputShapes by_input;
  for (const auto& [name, shape] : shapes) {
    const std::optional<std::string> input = name == "*" ? name : find_tensor(graph.inputs, name);
    if (!input) {
      invalid("a shape is given for '{}', which is no input. The inputs are: '{}'.", name,
              fmt::join(graph.inputs, "', '"));
    }
    by_input[*input] = shape;
  }

  Symbols symbols;
  for (const std::string& name : graph.inputs) {
    Value& input = graph.values.at(name);
    const auto given = by_input.find(by_input.contains(name) ? name : "*");
    if (given == by_input.end()) continue;
    bind_input(name, input, given->second);
    for_each_symbol(input, [&](const std::string& symbol, int64_t dimension) { symbols.emplace(symbol, dimension); });
  }

  // The other inputs follow, and so do the results that the model declares for opaque nodes.
  if (symbols.empty()) return;
  for (auto& [name, value] : graph.values) {
    for_each_symbol(value, [&](const std::string& symbol, int64_t& dimension) {
      if (dimension == kDynamic && symbols.contains(symbol)) dimension = symbols[symbol];
    });
  }
}

}  // namespace tandem
