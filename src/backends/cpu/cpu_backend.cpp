#include "backends/cpu/cpu_backend.h"

#include <omp.h>

#include "backends/cpu/executable.h"
#include "graph/host_memory.h"

namespace tandem::cpu {

namespace {

class CpuBackend final : public Backend {
 public:
  CpuBackend(int threads, const Routines& routines) : threads_(threads), routines_(&routines) {}

  std::string description() const override {
    return fmt::format("CPU ({} thread{})", threads_, threads_ == 1 ? "" : "s");
  }
  Abilities abilities() const override { return {.sliced_images = true, .chain_threads = threads_}; }
  size_t free_memory() const override { return free_host_memory(); }
  std::unique_ptr<Executable> compile(const Plan& plan) const override {
    return make_executable(plan, threads_, *routines_);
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
  if (__builtin_cpu_supports("x86-64-v4")) return InstructionSet::Avx512;
  if (__builtin_cpu_supports("x86-64-v3")) return InstructionSet::Avx2;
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
