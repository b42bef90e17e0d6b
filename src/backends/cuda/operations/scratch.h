#pragma once

#include "backends/cuda/operations/context.h"

namespace tandem::cuda {

/// Device memory that the routine has to itself. It starts as zeros.
template <class T>
T* allocate_scratch(Context& context, Routine& routine, int64_t count) {
  const size_t bytes = count * sizeof(T);
  std::byte* memory = routine.memory.emplace_back(allocate_on_device(bytes)).get();
  if (memory) TANDEM_CHECK(cudaMemsetAsync(memory, 0, bytes, context.queue.stream()));
  return reinterpret_cast<T*>(memory);
}

}  // namespace tandem::cuda
