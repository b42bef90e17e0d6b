#include "api/backend_choice.h"

#include "backends/cpu/cpu_backend.h"
#include "backends/cuda/loader.h"
#include "graph/errors.h"

namespace tandem {

std::unique_ptr<Backend> choose_backend(BackendChoice choice, int cpu_threads, std::vector<std::string>& notes) {
  if (cpu_threads < 0 || cpu_threads > kMostCpuThreads)
    invalid("there cannot be {} CPU threads. Give 1 to {}, or 0 for all processors.", cpu_threads, kMostCpuThreads);
  try {
    if (choice != BackendChoice::Cpu) return cuda::load_backend();
  } catch (const Refusal& obstacle) {
    if (choice == BackendChoice::Cuda) refuse("CUDA cannot be used: {}. Run with --backend=cpu.", obstacle.what());
    notes.push_back(fmt::format("The CPU plays the GPU, because CUDA cannot be used: {}.", obstacle.what()));
  }
  return cpu::make_backend(cpu_threads);
}

void note_precision(const EngineInfo& engine, Abilities abilities, std::vector<std::string>& notes) {
  if (engine.precision == Precision::Fp16 && !abilities.float16 && !engine.dla)
    notes.emplace_back("The CPU computes in FP32, so FP16 changes nothing here.");
  if (engine.precision == Precision::Int8 && !abilities.flexible)
    notes.emplace_back("INT8 is emulated in FP32 arithmetic, for its accuracy and not its speed.");
}

bool record_kernels(KernelChoices& kernels, const Backend& backend) {
  const KernelChoices known = kernels;
  for (const auto& [problem, kernel] : backend.choices()) kernels[problem] = kernel;
  return kernels != known;
}

}  // namespace tandem
