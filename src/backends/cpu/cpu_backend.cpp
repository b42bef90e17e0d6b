#include "backends/cpu/cpu_backend.h"

#include <omp.h>

#include <chrono>

#include "backends/cpu/kernel.h"
#include "graph/host_memory.h"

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

template <class Work>
double milliseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

class CpuExecutable final : public Executable {
 public:
  CpuExecutable(const Plan& plan, int threads, const Routines& routines)
      : memory_(plan, threads, routines),
        inputs_(borrow(plan.inputs, memory_)),
        outputs_(borrow(plan.outputs, memory_)) {
    omp_set_num_threads(memory_.threads());
    for (const Step& step : plan.steps) {
      kernels_.push_back(std::visit([&](const auto& op) { return compile(op, memory_); }, step.operation));
    }
    memory_.seal();
  }

  std::span<std::byte> input(size_t index) override { return inputs_.at(index).bytes(); }
  std::span<const std::byte> output(size_t index) const override { return outputs_.at(index).bytes(); }

  RunTimes run() override {
    omp_set_num_threads(memory_.threads());
    return {.compute_ms = milliseconds_of([&] {
              for (const Kernel& kernel : kernels_) kernel();
            })};
  }

  std::vector<double> profile() override {
    omp_set_num_threads(memory_.threads());
    std::vector<double> times;
    times.reserve(kernels_.size());
    for (const Kernel& kernel : kernels_) times.push_back(milliseconds_of(kernel));
    return times;
  }

 private:
  Memory memory_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
  std::vector<Kernel> kernels_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(int threads, const Routines& routines) : threads_(threads), routines_(&routines) {}

  std::string description() const override {
    return fmt::format("CPU ({} thread{})", threads_, threads_ == 1 ? "" : "s");
  }
  Abilities abilities() const override { return {.sliced_images = true}; }
  size_t free_memory() const override { return free_host_memory(); }
  std::unique_ptr<Executable> compile(const Plan& plan) const override {
    return std::make_unique<CpuExecutable>(plan, threads_, *routines_);
  }

 private:
  int threads_;
  const Routines* routines_;
};

const Routines& routines_for([[maybe_unused]] InstructionSet instructions) {
#ifdef __x86_64__
  if (instructions == InstructionSet::Avx512) return avx512::routines;
  if (instructions == InstructionSet::Avx2) return avx2::routines;
#endif
  return portable::routines;
}

}  // namespace

InstructionSet widest_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("x86-64-v4") != 0) return InstructionSet::Avx512;
  if (__builtin_cpu_supports("x86-64-v3") != 0) return InstructionSet::Avx2;
#endif
  return InstructionSet::Portable;
}

int processor_count() {
  // Read once: compiling for fewer threads lowers what OpenMP reports.
  static const int count = omp_get_max_threads();
  return count;
}

std::unique_ptr<Backend> make_backend(int threads, InstructionSet instructions) {
  const int all = processor_count();
  return std::make_unique<CpuBackend>(threads > 0 ? threads : all, routines_for(instructions));
}

}  // namespace tandem::cpu
