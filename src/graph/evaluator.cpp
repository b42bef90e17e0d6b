#include "graph/evaluator.h"

#include <algorithm>

#include "graph/inference.h"

namespace tandem {

std::vector<Tensor> evaluate(const Call& call) {
  const OpDefinition* op = find_runnable_op(call.node);
  if (!op) refuse("tandem has no definition of this op");
  std::vector<Tensor> outputs;
  for (const Value& result : infer_outputs(call)) outputs.emplace_back(result.type, result.shape.value());
  if (std::ranges::any_of(outputs, [](const Tensor& output) { return output.size() > 0; })) op->evaluate(call, outputs);
  return outputs;
}

std::vector<Tensor> evaluate(const Graph& graph, const std::vector<Tensor>& inputs) {
  Graph running = graph;
  for (size_t i = 0; i < graph.inputs.size(); ++i) running.values[graph.inputs[i]] = Value::of(inputs.at(i));

  for (const Node& node : graph.nodes) {
    const std::vector<Tensor> results = concerning(node.describe(), [&] { return evaluate(Call(running, node)); });
    for (size_t i = 0; i < results.size(); ++i) {
      if (node.has_output(i)) running.values[node.outputs[i]] = Value::of(results[i]);
    }
  }

  std::vector<Tensor> outputs;
  outputs.reserve(graph.outputs.size());
  for (const std::string& name : graph.outputs) outputs.push_back(*running.constant(name));
  return outputs;
}

}  // namespace tandem
