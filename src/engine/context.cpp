#include "engine/context.h"

#include <algorithm>

#include "engine/engine.h"
#include "engine/planner/planner.h"
#include "graph/host_memory.h"

namespace tandem {
namespace {

/// Planning a resampling takes tables as long as the result's sides, so a hopeless one is stopped before that.
void require_room_for_resampling(const Graph& graph, size_t free) {
  for (const Node& node : graph.nodes) {
    if (!node.is("Resize") && !node.is("Pad")) continue;
    require_memory(node.describe(), byte_count(DataType::Float16, graph.shape(node.outputs[0])), free);
  }
}

}  // namespace

Tensor copy_of(const Tensor& tensor) {
  Tensor copy(tensor.type(), tensor.shape());
  std::ranges::copy(tensor.bytes(), copy.bytes().begin());
  return copy;
}

Shape repeated(Shape shape, int64_t repeats) {
  if (repeats == 1) return shape;
  if (shape.empty()) return {repeats};
  shape[0] = multiply_dimensions(shape[0], repeats);
  return shape;
}

Context::Context(const Specialization& model, Precision precision, const Backend& backend, int64_t repeats)
    : layer_count_(model.layers.size()), repeats_(repeats) {
  const size_t free = backend.free_memory();
  require_room_for_resampling(model.graph, free);
  Abilities used = backend.abilities();
  used.float16 &= precision == Precision::Fp16;
  const Plan plan = make_plan(model.graph, model.layers, used);
  arena_bytes_ = plan.arena_bytes;
  for (const Step& step : plan.steps) step_layers_.push_back(step.layer);

  size_t host_bytes = 0;
  for (const std::vector<View>* bindings : {&plan.inputs, &plan.outputs}) {
    for (const View& view : *bindings) host_bytes += byte_count(view.type, repeated(view.shape, repeats));
  }
  require_memory(fmt::format("running it on {}", backend.description()), plan.arena_bytes + weight_bytes(model.graph),
                 free);
  require_memory("its inputs and outputs", host_bytes, free_host_memory());
  executable_ = backend.compile(plan);

  const auto bind = [&](const View& view, const std::byte* memory) {
    if (repeats > 1) return Tensor(view.type, repeated(view.shape, repeats));
    return Tensor::borrowing(view.type, view.shape, const_cast<std::byte*>(memory));
  };
  for (const View& view : plan.inputs) inputs_.push_back(bind(view, executable_->input(inputs_.size()).data()));
  for (const View& view : plan.outputs) outputs_.push_back(bind(view, executable_->output(outputs_.size()).data()));
}

template <class Run>
void Context::for_each_repeat(const Run& run_once) {
  if (repeats_ == 1) {
    run_once();
    return;
  }
  for (int64_t repeat = 0; repeat < repeats_; ++repeat) {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const std::span<std::byte> input = executable_->input(i);
      std::ranges::copy(inputs_[i].bytes().subspan(repeat * input.size(), input.size()), input.begin());
    }
    run_once();
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const std::span<const std::byte> output = executable_->output(i);
      std::ranges::copy(output, outputs_[i].bytes().subspan(repeat * output.size()).begin());
    }
  }
}

RunTimes Context::run() {
  RunTimes total;
  for_each_repeat([&] {
    const RunTimes times = executable_->run();
    total.upload_ms += times.upload_ms;
    total.compute_ms += times.compute_ms;
    total.download_ms += times.download_ms;
  });
  return total;
}

void Context::run_on(std::span<const Tensor> inputs) {
  for (size_t index = 0; index < inputs_.size(); ++index)
    std::ranges::copy(inputs[index].bytes(), inputs_[index].bytes().begin());
  run();
}

std::vector<double> Context::profile() {
  std::vector<double> layer_ms(layer_count_);
  // A model that only hands on its inputs or constants has steps but no layers.
  if (layer_count_ == 0) return layer_ms;
  for_each_repeat([&] {
    const std::vector<double> step_ms = executable_->profile();
    for (size_t step = 0; step < step_ms.size(); ++step) layer_ms[step_layers_[step]] += step_ms[step];
  });
  return layer_ms;
}

}  // namespace tandem
