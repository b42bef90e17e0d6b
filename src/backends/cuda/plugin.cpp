#include "backends/cuda/plugin.h"

#include "backends/cuda/executable.h"
#include "backends/cuda/kernels/pointwise.h"
#include "backends/cuda/libraries/status.h"
#include "backends/cuda/runtime/device.h"
#include "backends/cuda/runtime/tuner.h"

namespace tandem::cuda {
namespace {

std::string setting() {
  return fmt::format("{} with {} processors, cuDNN {}, cuBLASLt {}", device().name, device().processors,
                     cudnnGetVersion(), cublasLtGetVersion());
}

class CudaBackend final : public Backend {
 public:
  CudaBackend() {
    if (const cudaError_t status = find_kernels(); status != cudaSuccess) {
      refuse("tandem's kernels did not load on the {} (compute capability {}.{}): {}", device().name, device().major,
             device().minor, cudaGetErrorString(status));
    }
  }

  std::string description() const override { return fmt::format("CUDA ({})", device().name); }
  Abilities abilities() const override { return {.float16 = true, .flexible = device().has_warp_tiles()}; }

  size_t free_memory() const override {
    size_t free = 0;
    size_t total = 0;
    TANDEM_CHECK(cudaMemGetInfo(&free, &total));
    return free;
  }

  std::unique_ptr<Executable> compile(const Plan& plan) const override { return make_executable(plan, tuner_); }

  void adopt(const KernelChoices& choices) override { tuner_.adopt(choices); }
  KernelChoices choices() const override { return tuner_.choices(); }

 private:
  mutable Tuner tuner_{setting()};
};

}  // namespace
}  // namespace tandem::cuda

tandem::Backend* tandem_create_cuda_backend() { return new tandem::cuda::CudaBackend(); }
