#include "backends/cuda/runtime/device.h"

#include "backends/cuda/runtime/handles.h"

namespace tandem::cuda {

const Device& device() {
  static const Device first = [] {
    cudaDeviceProp found{};
    TANDEM_CHECK(cudaGetDeviceProperties(&found, 0));
    return Device{found.name, found.major, found.minor, found.multiProcessorCount, found.sharedMemPerBlockOptin};
  }();
  return first;
}

}  // namespace tandem::cuda
