#include "backends/cpu/executable.h"

#include <utility>

#include "backends/cpu/chain.h"
#include "backends/stopwatch.h"

namespace tandem::cpu {
namespace {

Tensor borrow(const View& view, Memory& memory) {
  return Tensor::borrowing(view.type, view.shape, memory.address(view));
}

std::vector<Tensor> borrow(const std::vector<View>& views, Memory& memory) {
  std::vector<Tensor> tensors;
  tensors.reserve(views.size());
  for (const View& view : views) tensors.push_back(borrow(view, memory));
  return tensors;
}

Kernel compile(const HostCall& op, Memory& memory) {
  return [run = op.run, inputs = borrow(op.inputs, memory), outputs = borrow(op.outputs, memory)]() mutable {
    run(inputs, outputs);
  };
}

/// A step, or several that are chained.
struct Task {
  Kernel run;
  std::shared_ptr<Chain> chain;
};

Task compile_task(std::span<const Step> steps, Memory& memory) {
  if (steps.size() == 1) return {std::visit([&](const auto& op) { return compile(op, memory); }, steps[0].operation)};
  const auto chain = std::make_shared<Chain>(steps, memory);
  return {[chain] { chain->run(); }, chain};
}

class CpuExecutable final : public Executable {
 public:
  CpuExecutable(const Plan& plan, int threads, const Routines& routines)
      : memory_(plan, threads, routines),
        inputs_(borrow(plan.inputs, memory_)),
        outputs_(borrow(plan.outputs, memory_)) {
    omp_set_num_threads(memory_.threads());
    for (auto first = plan.steps.begin(); first != plan.steps.end();) {
      const auto end = std::ranges::find(first, plan.steps.end(), false, &Step::is_chained) + 1;
      tasks_.push_back(compile_task({std::exchange(first, end), end}, memory_));
    }
    memory_.seal();
  }

  std::span<std::byte> input(size_t index) override { return inputs_.at(index).bytes(); }
  std::span<const std::byte> output(size_t index) const override { return outputs_.at(index).bytes(); }

  RunTimes run() override {
    omp_set_num_threads(memory_.threads());
    return {.compute_ms = milliseconds_of([&] {
              for (const Task& task : tasks_) task.run();
            })};
  }

  std::vector<double> profile() override {
    omp_set_num_threads(memory_.threads());
    std::vector<double> times;
    for (const Task& task : tasks_)
      std::ranges::copy(task.chain ? task.chain->profile() : std::vector{milliseconds_of(task.run)},
                        std::back_inserter(times));
    return times;
  }

 private:
  Memory memory_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
  std::vector<Task> tasks_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const Plan& plan, int threads, const Routines& routines) {
  return std::make_unique<CpuExecutable>(plan, threads, routines);
}

}  // namespace tandem::cpu
