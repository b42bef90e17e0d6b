#include "backends/cuda/kernels/indexing.cuh"
#include "backends/cuda/kernels/packs.cuh"
#include "backends/cuda/kernels/resampling.h"

namespace tandem::cuda {
namespace {

template <int kWidth>
__global__ void resample(const __grid_constant__ ResamplingArguments arguments) {
  await_inputs();
  if (thread_index() >= arguments.walk.count) return;
  const auto [target, source, first_row, first_column] = locate(arguments.walk, thread_index());
  const auto& [rows, columns] = arguments.axes;

  Floats<kWidth> sums{};
#pragma unroll 1
  for (int j = 0; j < rows.taps_per_position; ++j) {
    const Tap row = rows.taps[first_row + j];
#pragma unroll 2
    for (int k = 0; k < columns.taps_per_position; ++k) {
      const Tap column = columns.taps[first_column + k];
      const auto x = load<kWidth>(arguments.input, source + row.offset + column.offset);
      for (int i = 0; i < kWidth; ++i) sums[i] += row.weight * column.weight * x[i];
    }
  }
  store_packed<kWidth>(arguments.output, target, sums);
}

}  // namespace

void launch_resampling(const ResamplingArguments& arguments, cudaStream_t stream) {
  with_width<kMaxPackWidth>(
      arguments.width, [&]<int kWidth> { launch_threads(resample<kWidth>, arguments.walk.count, arguments, stream); });
}

}  // namespace tandem::cuda
