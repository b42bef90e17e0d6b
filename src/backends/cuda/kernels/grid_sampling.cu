#include "backends/cuda/kernels/grid_sampling.h"
#include "backends/cuda/kernels/indexing.cuh"
#include "backends/cuda/kernels/launch.cuh"
#include "backends/cuda/kernels/packs.cuh"

namespace tandem::cuda {
namespace {

struct GridTap {
  int offset;
  float weight;
};

/// An axis that the input lacks has one tap, which changes nothing.
__device__ GridTap tap_along(const GridSamplingArguments& arguments, int axis, float coordinate, int index) {
  if (axis >= arguments.rank) return {0, 1};
  const auto tap = arguments.sampler.tap(coordinate, arguments.axes[axis].length, index);
  return {static_cast<int>(tap.position) * arguments.axes[axis].stride, tap.weight};
}

template <int kWidth>
__global__ void sample_grid(const __grid_constant__ GridSamplingArguments arguments) {
  await_inputs();
  if (thread_index() >= arguments.walk.count) return;
  const auto [target, source, point] = locate(arguments.walk, thread_index());
  const auto taps = [&](int axis) { return axis < arguments.rank ? arguments.sampler.width : 1; };
  std::array<float, 3> coordinates{};
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < arguments.rank) coordinates[axis] = load<1>(arguments.grid, point + axis)[0];
  }
  std::array<GridTap, AxisSampler::kMostTaps> columns{};
#pragma unroll
  for (int i = 0; i < AxisSampler::kMostTaps; ++i) {
    if (i < taps(0)) columns[i] = tap_along(arguments, 0, coordinates[0], i);
  }

  Floats<kWidth> sums{};
#pragma unroll 1
  for (int k = 0; k < taps(2); ++k) {
    const GridTap plane = tap_along(arguments, 2, coordinates[2], k);
#pragma unroll 1
    for (int j = 0; j < taps(1); ++j) {
      const GridTap row = tap_along(arguments, 1, coordinates[1], j);
#pragma unroll
      for (int i = 0; i < AxisSampler::kMostTaps; ++i) {
        const float weight = plane.weight * row.weight * columns[i].weight;
        if (weight == 0) continue;
        const auto x = load<kWidth>(arguments.input, source + plane.offset + row.offset + columns[i].offset);
        for (int c = 0; c < kWidth; ++c) sums[c] += weight * x[c];
      }
    }
  }
  store<kWidth>(arguments.output, target, sums);
}

}  // namespace

void launch_grid_sampling(const GridSamplingArguments& arguments, cudaStream_t stream) {
  with_width<kMaxPackBytes / sizeof(half)>(arguments.width, [&]<int kWidth> {
    launch_threads(sample_grid<kWidth>, arguments.walk.count, arguments, stream);
  });
}

}  // namespace tandem::cuda
