#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "graph/limits.h"

namespace tandem {

/// In a list of dimensions that the model computes, an element that depends on a dynamic shape.
/// It fits in 32 bits, because TensorFlow's exports cast shapes to int32 and back.
inline constexpr int64_t kUnknownElement = std::numeric_limits<int32_t>::min() + 1;

/// A node together with what is known about its inputs: all that an op's definition may look at.
class Call {
 public:
  /// `inputs` has a null for each optional input left out.
  Call(const Node& called, std::vector<const Value*> inputs) : node(called), inputs_(std::move(inputs)) {}
  Call(const Graph& graph, const Node& called);

  size_t input_count() const { return inputs_.size(); }
  bool has(size_t input) const { return input < inputs_.size() && inputs_[input] != nullptr; }
  /// Throws if the input is missing.
  const Value& value(size_t input) const;
  DataType type(size_t input) const { return value(input).type; }
  const Shape& shape(size_t input) const { return value(input).shape.value(); }
  size_t rank(size_t input) const { return shape(input).size(); }
  /// The `axis` attribute, resolved against the first input.
  size_t axis(int64_t otherwise) const { return resolve_axis(node.get_int("axis", otherwise), rank(0)); }

  bool is_constant(size_t input) const { return has(input) && value(input).constant.has_value(); }
  /// Whether the input is there but is not known until the model runs.
  bool is_variable(size_t input) const { return has(input) && !value(input).constant; }
  /// The elements of a constant input. To `evaluate`, all inputs are.
  const Tensor& tensor(size_t input) const;
  /// A constant input that lists axes or dimensions; empty if it is left out.
  std::vector<int64_t> list(size_t input) const;
  /// An input that lists dimensions, with kUnknownElement for what is not known; empty if even their number is not.
  std::optional<std::vector<int64_t>> partial_list(size_t input) const;
  /// The one element of a constant input.
  double scalar(size_t input) const;

  /// Throws unless the input's rank is within the bounds.
  void require_rank(size_t input, size_t least, size_t most = limits::kRank) const;
  /// Throws unless the two inputs have one element type.
  void require_same_type(size_t first, size_t second) const;

  const Node& node;

 private:
  std::vector<const Value*> inputs_;
};

/// The one definition of an op.
struct OpDefinition {
  std::string_view name;
  size_t min_inputs;
  size_t max_inputs;
  /// The type and shape of each output, and its elements where they follow from shapes alone. Every input's rank is
  /// known, but a dimension may be dynamic. Throws if the node is malformed, so `evaluate` need not check again.
  std::vector<Value> (*infer)(const Call& call);
  /// The reference maths: plain loops, written to be read. `outputs` have the types and shapes that `infer` gave.
  void (*evaluate)(const Call& call, std::span<Tensor> outputs);
};

inline constexpr size_t kVariadic = std::numeric_limits<size_t>::max();

/// Null for an opaque node: a plugin, control flow, or an op that has no definition here.
const OpDefinition* find_op(const Node& node);

/// Whether tandem can compute the node of an inferred graph and knows all its shapes, so that it may be rewritten.
bool is_transparent(const Graph& graph, const Node& node);

}  // namespace tandem
