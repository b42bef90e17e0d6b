#pragma once

#include <cuda_runtime.h>

#include <cstdint>

// From Hopper on, a kernel starts while the one before it still runs (programmatic dependent launch). That hides the
// launch, which takes as long as most layers do at batch 1.
namespace tandem::cuda {

/// Every thread calls this before it writes anything, or reads anything but constants. It then lets the next kernel
/// start, so that two are on the device at most.
__device__ inline void await_inputs() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

struct Grid {
  dim3 blocks;
  dim3 threads;
  size_t shared_bytes = 0;
  bool clusters_along_y = false;  ///< Whether the blocks with one x see each other's shared memory.
};

/// A failure is left for cudaGetLastError.
template <class... Arguments>
void launch(void (*kernel)(Arguments...), const Grid& grid, cudaStream_t stream, const Arguments&... arguments) {
  // Not the device's version: code that the driver compiled from older PTX does not wait.
  cudaFuncAttributes compiled{};
  if (cudaFuncGetAttributes(&compiled, kernel) != cudaSuccess) return;

  cudaLaunchAttribute attributes[2]{};
  uint32_t count = 0;
  if (compiled.ptxVersion >= 90) {
    attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[count++].val.programmaticStreamSerializationAllowed = 1;
  }
  if (grid.clusters_along_y) {
    attributes[count].id = cudaLaunchAttributeClusterDimension;
    attributes[count++].val.clusterDim = {1, grid.blocks.y, 1};
  }
  const cudaLaunchConfig_t configuration{grid.blocks, grid.threads, grid.shared_bytes, stream, attributes, count};
  cudaLaunchKernelEx(&configuration, kernel, arguments...);
}

}  // namespace tandem::cuda
