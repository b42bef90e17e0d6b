#pragma once

#include <functional>

#include "dla/target.h"
#include "graph/op.h"
#include "passes/sketch.h"

namespace tandem::dla {

/// A node in its graph, for as long as a rewrite looks at it.
struct Place {
  const Graph& graph;
  const Uses& uses;
  /// By node: whether the target refuses it.
  const std::vector<bool>& refused;
  size_t index;
};

/// The nodes that a recipe builds to stand in for one of the graph's, and for some before it.
class Patch : public Sketch {
 public:
  Patch(const Place& place, Version version, std::string_view rewrite);

  const Shape& result_shape() const { return shape(node.outputs[0]); }

  /// Null for an input or a constant, and for a node that cannot be rewritten.
  const Node* producer(const std::string& value) const;
  bool is_refused(const Node& other) const { return refused_[index_of(other)]; }
  /// Refuses a value that is apt to hold infinities. A zero weight does not drop one: it makes it a NaN.
  void require_finite(const std::string& value) const;
  /// Notes that the patch does the work of this earlier node too.
  void cover(const Node& other);
  /// The indices of the node and of those that it covers, ascending.
  const std::vector<size_t>& covered() const { return covered_; }

  const Graph& graph;
  const Uses& uses;
  const Node& node;
  const Call call;
  const std::string x;  ///< The node's first input.
  const Version trt;

 private:
  size_t index_of(const Node& other) const { return &other - graph.nodes.data(); }

  const std::vector<bool>& refused_;
  std::vector<size_t> covered_;
};

/// The values that replace the node's outputs. None if the recipe does not apply; a Refusal means the same.
using Results = std::vector<std::string>;

/// It need not mind the target: what it builds is judged by the rules, and rewritten in turn where they refuse it.
using Recipe = std::function<Results(Patch&)>;

Results results_of(const Recipe& recipe, Patch& patch);

/// Among a rewrite's cures: any rule of the parser, and that the model's opset has the node.
inline constexpr std::string_view kAnyParserRule = "parser";

/// What a node must work on for a rewrite to see it.
enum class Domain : uint8_t { Images, Reals, Anything };

struct Rewrite {
  std::string_view id;
  std::string_view summary;
  std::vector<std::string_view> ops;
  /// The rules of which the node must break one. If there are none, any will do.
  std::vector<std::string_view> cures;
  std::vector<Recipe> recipes;
  Domain domain = Domain::Images;
  /// It merges the node with earlier ones, so it is tried on a node that is not refused itself.
  bool merges = false;
  /// What it builds must be taken as it is, since rewriting that would only repeat the other rewrites.
  bool is_final = false;
  /// The largest error of its result. It is 0 for an exact rewrite; any other must be asked for.
  double error = 0;

  /// By the op and the tensors of a transparent node.
  bool is_for(const Graph& graph, const Node& node) const;
};

/// In the manual's order. Those without recipes work on whole graphs or regions, under dla/fitting.
const std::vector<Rewrite>& all_rewrites();

}  // namespace tandem::dla
