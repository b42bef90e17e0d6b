#pragma once

#include <memory>

#include "backends/backend.h"
#include "tandem/exec.h"

namespace tandem {

inline constexpr int kMostCpuThreads = 1024;

/// What plays the GPU. If that is the CPU for want of CUDA, a note says why. 0 threads are one for each processor.
std::unique_ptr<Backend> choose_backend(BackendChoice choice, int cpu_threads, std::vector<std::string>& notes);

/// Notes where the back end does not compute in the engine's precision.
void note_precision(const EngineInfo& engine, Abilities abilities, std::vector<std::string>& notes);

/// Adds the kernels that the back end has chosen. Returns whether that changed anything.
bool record_kernels(KernelChoices& kernels, const Backend& backend);

}  // namespace tandem
