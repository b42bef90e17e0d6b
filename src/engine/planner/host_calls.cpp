#include <algorithm>

#include "engine/planner/lowering.h"
#include "graph/inference.h"

namespace tandem {

void lower_to_host_call(PlanBuilder& builder, const Call& call) {
  const Node& node = call.node;
  HostCall step;

  // Constants and empty tensors travel with the function. The other arguments get their elements in each run.
  std::vector<std::optional<Value>> arguments(call.input_count());
  for (size_t i = 0; i < call.input_count(); ++i) {
    if (!call.has(i)) continue;
    arguments[i] = element_count(call.shape(i)) == 0 ? Value::of(Tensor(call.type(i), call.shape(i))) : call.value(i);
    if (arguments[i]->constant) continue;
    step.inputs.push_back(builder.dense(builder.view(node.inputs[i]), call.type(i), row_major_order(call.rank(i))));
  }

  const OpDefinition* op = find_runnable_op(node);
  const std::vector<Value> results = infer_outputs(call);
  for (size_t i = 0; i < results.size(); ++i) {
    const Shape& shape = results[i].shape.value();
    builder.define(node.outputs[i],
                   step.outputs.emplace_back(builder.allocate(results[i].type, shape, row_major_order(shape.size()))));
  }

  step.run = [node, op, arguments](std::span<const Tensor> inputs, std::span<Tensor> outputs) {
    std::vector<std::optional<Value>> values = arguments;
    std::vector<const Value*> pointers;
    auto next = inputs.begin();
    for (std::optional<Value>& value : values) {
      if (value && !value->constant) value->constant = *next++;
      pointers.push_back(value ? &*value : nullptr);
    }
    concerning(node.describe(), [&] {
      // Some parameters can be checked only now that their values are there.
      const Call running(node, std::move(pointers));
      op->infer(running);
      op->evaluate(running, outputs);
    });
  };
  builder.add(std::move(step));
}

void lower_probe(PlanBuilder& builder, const Probe& probe) {
  AxisOrder order = builder.view(probe.values.front()).axis_order();
  std::ranges::stable_partition(order, [&](size_t axis) { return axis != probe.innermost_axis; });
  HostCall step{.run = [see = probe.see](std::span<const Tensor> values, std::span<Tensor>) { see(values); }};
  for (const std::string& name : probe.values) {
    const View view = builder.dense(builder.view(name), DataType::Float32, order);
    step.inputs.push_back({view.buffer, view.type, {view.size()}, {1}, view.offset});
  }
  builder.add(std::move(step));
}

}  // namespace tandem
