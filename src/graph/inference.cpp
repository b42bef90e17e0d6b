#include "graph/inference.h"

#include <algorithm>

#include "graph/evaluator.h"
#include "graph/folding_work.h"
#include "graph/ops/detection.h"

namespace tandem {
namespace {

/// Of all folded nodes together. docs/limits.md states it.
constexpr double kTotalWork = 25 * limits::kFoldedMultiplyAccumulates;

size_t bytes_of(const Value& value) { return byte_count(value.type, *value.shape); }

bool has_unknown_elements(const Tensor& tensor) {
  const std::vector<int64_t> elements = tensor.to_ints();
  return std::ranges::find(elements, kUnknownElement) != elements.end();
}

/// Whether the op only moves the elements of this input, so that an unknown one stays marked.
bool moves_elements(const Node& node, size_t input) {
  if (node.is("Cast")) {
    const DataType to = data_type_from_code(node.get_int("to", 0));
    return to == DataType::Int32 || to == DataType::Int64;
  }
  const bool mover = node.is("Gather") || node.is("Slice") || node.is("Split") || node.is("Squeeze") ||
                     node.is("Unsqueeze") || node.is("Reshape") || node.is("Identity");
  return node.is("Concat") || (mover && input == 0);
}

/// Whether the op's shape rule reads this input as a list of dimensions, some of which may be unknown.
bool reads_dimensions(const Node& node, size_t input) {
  return (node.is("ConstantOfShape") && input == 0) || ((node.is("Reshape") || node.is("Expand")) && input == 1) ||
         (node.is("Resize") && input == 3);
}

class Inference {
 public:
  explicit Inference(Graph& graph) : graph_(graph) {
    for (const auto& [name, value] : graph.values) {
      if (value.constant) folding_budget_ += 4 * value.constant->bytes().size();
    }
  }

  void visit(const Node& node) {
    for (const std::string& name : node.outputs) {
      if (!name.empty()) graph_.values.try_emplace(name);
    }
    const auto rank_is_known = [&](const std::string& name) { return name.empty() || graph_.value(name).shape; };
    if (find_detection_op(node) && std::ranges::all_of(node.inputs, rank_is_known)) visit_detection(node);
    if (!find_op(node) || graph_.is_folded(node)) return;
    forget_declared_dimensions(node);
    if (!std::ranges::all_of(node.inputs, rank_is_known)) return;

    bool foldable = true;
    bool partly_known = node.is("Shape");
    std::vector<const Value*> inputs;
    for (const std::string& name : node.inputs) {
      const size_t index = inputs.size();
      const auto partial = partials_.find(name);
      if (partial != partials_.end() && (moves_elements(node, index) || reads_dimensions(node, index))) {
        inputs.push_back(&partial->second);
        partly_known = true;
        foldable &= moves_elements(node, index);
      } else {
        inputs.push_back(name.empty() ? nullptr : &graph_.value(name));
        foldable &= name.empty() || graph_.constant(name) != nullptr || (node.is("CastLike") && index == 1);
      }
    }

    const Call call(node, std::move(inputs));
    std::vector<Value> results = infer_outputs(call);
    for (size_t i = 0; i < node.outputs.size(); ++i) store(node.outputs[i], results[i], partly_known);
    if (foldable && !graph_.is_folded(node) && spend_on_folding(call, results)) fold(call, partly_known);
  }

 private:
  void visit_detection(const Node& node) {
    try {
      const std::vector<Value> results = infer_outputs(Call(graph_, node));
      for (size_t i = 0; i < results.size(); ++i) store(node.outputs[i], results[i], false);
    } catch (const InvalidInput&) {  // NOLINT(bugprone-empty-catch)
      // A user's plugin may have the same name and another form. It stays as declared, and building reports it.
    }
  }

  /// They are often stale, as in a model whose batch was edited. Where no rule can tell, the declared rank stays.
  void forget_declared_dimensions(const Node& node) {
    for (const std::string& name : node.outputs) {
      if (!name.empty() && graph_.value(name).shape) std::ranges::fill(*graph_.values.at(name).shape, kDynamic);
    }
  }

  void store(const std::string& name, Value result, bool partly_known) {
    if (name.empty()) return;
    if (partly_known && result.constant && has_unknown_elements(*result.constant)) {
      partials_[name] = result;
      result.constant.reset();
    }
    Value& value = graph_.values.at(name);
    value.type = result.type;
    value.constant = std::move(result.constant);
    if (result.shape) value.shape = std::move(result.shape);
  }

  bool spend_on_folding(const Call& call, const std::vector<Value>& results) {
    size_t read = 0;
    for (size_t i = 0; i < call.input_count(); ++i) read += call.is_constant(i) ? bytes_of(call.value(i)) : 0;
    size_t written = 0;
    for (const Value& result : results) {
      if (!result.has_static_shape() || result.type == DataType::Unknown) return false;
      written += bytes_of(result);
    }
    const double work = folding_work(graph_, call, *results[0].shape);
    if (written > std::max(limits::kFoldedTensorBytes, 4 * read) || written > folding_budget_ ||
        work > std::min(limits::kFoldedMultiplyAccumulates, work_budget_) || !has_room_to_fold(written)) {
      return false;
    }
    folding_budget_ -= written;
    work_budget_ -= work;
    return true;
  }

  void fold(const Call& call, bool partly_known) {
    try {
      const std::vector<Tensor> tensors = evaluate(call);
      for (size_t i = 0; i < call.node.outputs.size(); ++i) {
        store(call.node.outputs[i], Value::of(tensors[i]), partly_known);
      }
    } catch (const Refusal&) {  // NOLINT(bugprone-empty-catch)
      // A mode that we cannot compute is no reason to refuse a check. The node stays, and building reports it.
    }
  }

  Graph& graph_;
  /// Lists of dimensions of which only some are known, such as the shape of a tensor with a dynamic batch.
  std::unordered_map<std::string, Value> partials_;
  size_t folding_budget_ = limits::kFoldedTotalBytes;
  double work_budget_ = kTotalWork;
};

}  // namespace

const OpDefinition* find_runnable_op(const Node& node) {
  const OpDefinition* op = find_op(node);
  return op ? op : find_detection_op(node);
}

std::vector<Value> infer_outputs(const Call& call) {
  const OpDefinition& op = *find_runnable_op(call.node);
  if (call.input_count() > op.max_inputs) invalid("it has {} inputs, but takes {}", call.input_count(), op.max_inputs);
  const size_t required = op.max_inputs == kVariadic ? std::max(op.min_inputs, call.input_count()) : op.min_inputs;
  for (size_t input = 0; input < required; ++input) call.value(input);

  std::vector<Value> results = op.infer(call);
  if (call.node.outputs.empty() || call.node.outputs.size() > results.size()) {
    invalid("it has {} outputs, but gives {}", call.node.outputs.size(), results.size());
  }
  results.resize(call.node.outputs.size());
  for (const Value& result : results) {
    if (!result.shape) continue;
    if (result.shape->size() > limits::kRank)
      refuse("its result has more than {} dimensions, which is the limit. Merge some axes before it.", limits::kRank);
    if (std::ranges::any_of(*result.shape, [](int64_t dimension) { return dimension < kDynamic; })) {
      invalid("its result would have the shape {}", to_string(*result.shape));
    }
    element_count(*result.shape);
  }
  return results;
}

void infer(Graph& graph) {
  Inference inference(graph);
  for (const Node& node : graph.nodes) {
    try {
      concerning(node.describe(), [&] { inference.visit(node); });
    } catch (const InvalidInput& error) {
      invalid("{}{}", error.what(), kInferenceAdvice);
    }
  }
}

Graph with_shapes(Graph graph, const InputShapes& shapes) {
  bind_shapes(graph, shapes);
  infer(graph);
  return graph;
}

void restore_declared_outputs(Graph& graph, const Graph& declared) {
  for (const std::string& name : declared.outputs) {
    const auto found = graph.values.find(name);
    const std::optional<Shape>& given = declared.value(name).shape;
    if (found == graph.values.end() || !given || !found->second.shape || !may_equal(*found->second.shape, *given))
      continue;
    std::ranges::transform(*found->second.shape, *given, found->second.shape->begin(), std::ranges::max);
  }
}

}  // namespace tandem
