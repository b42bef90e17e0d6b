#pragma once

#include "backends/cuda/kernels/destination.cuh"
#include "backends/cuda/kernels/tiled/loaders.cuh"

// From a tile's sums to the output.
namespace tandem::cuda {

/// The part of a tile whose sums one thread holds: some rows, and some runs of channels in each.
template <class Tile>
struct Share {
  static constexpr int kRows = Tile::kWarpRows / 8;
  static constexpr int kRuns = Tile::kWarpColumns / (4 * Tile::kRun);

  __device__ static int row(int index) { return Tile::warp_row() + threadIdx.x % 32 / 4 + 8 * index; }
  __device__ static int column(int run) { return Tile::warp_column() + (4 * run + threadIdx.x % 4) * Tile::kRun; }

  __device__ static Floats<Tile::kRun> values(const typename Tile::Sums& sums, int row, int run) {
    Floats<Tile::kRun> values;
    for (int i = 0; i < Tile::kRun; ++i)
      values[i] = sums[row / 2][(run * Tile::kRun + i) / 2 * 4 + row % 2 * 2 + i % 2];
    return values;
  }
};

/// Starts what the end will need on its way to the L2 cache.
template <class Tile>
__device__ void prefetch_addends(const TileArguments& arguments, uint32_t first_pixel, int first_channel) {
  using T = typename Tile::Element;
  constexpr int kLineElements = 128 / sizeof(T);
  const Destination& destination = arguments.destination;
  if (const int channel = first_channel + threadIdx.x * 8;
      channel < min(first_channel + Tile::kColumns, destination.channels)) {
    if (destination.bias) prefetch(destination.bias + channel);
    if (destination.scales) prefetch(destination.scales + channel);
  }
  const auto* residual = static_cast<const T*>(destination.residual.elements.data);
  const uint32_t pixel = first_pixel + threadIdx.x % Tile::kRows;
  const int column = threadIdx.x / Tile::kRows * kLineElements;
  if (residual && arguments.finishes_in_registers && pixel < arguments.pixels && column < Tile::kColumns &&
      first_channel + column < destination.channels) {
    prefetch(residual + pixel * destination.residual.pixel_stride + first_channel + column);
  }
}

template <size_t kWidth>
__device__ Pack<half, kWidth> clamp_to_halves(const std::array<float, kWidth>& values, float low, float high) {
  std::array<half2, kWidth / 2> pairs;
  for (int i = 0; i < kWidth / 2; ++i) {
    const half2 pair = __floats2half2_rn(values[2 * i], values[2 * i + 1]);
    pairs[i] = __hmin2_nan(__hmax2_nan(pair, __float2half2_rn(low)), __float2half2_rn(high));
  }
  return as_bits<Pack<half, kWidth>>(pairs);
}

template <class Tile, bool kHasResidual>
__device__ void finish_in_registers(const TileArguments& arguments, const typename Tile::Sums& sums,
                                    uint32_t first_pixel, int first_channel) {
  using T = typename Tile::Element;
  using Mine = Share<Tile>;
  constexpr int kRun = Tile::kRun;
  constexpr bool kInSteps = std::is_same_v<T, int8_t>;
  const Destination& destination = arguments.destination;
  const Images& output = destination.output;
  const Images& residual = destination.residual;

  // All loads come before the first store, which for all the compiler knows could change what they read.
  std::array<std::array<Pack<T, kRun>, Mine::kRows>, Mine::kRuns> addends;
  if constexpr (kHasResidual) {
#pragma unroll
    for (int i = 0; i < Mine::kRuns * Mine::kRows; ++i) {
      const int channel = first_channel + Mine::column(i / Mine::kRows);
      const uint32_t pixel = first_pixel + Mine::row(i % Mine::kRows);
      addends[i / Mine::kRows][i % Mine::kRows] =
          load_raw<T, kRun>(residual.elements.data, pixel * residual.pixel_stride + channel,
                            pixel < arguments.pixels && channel < destination.channels);
    }
  }

#pragma unroll
  for (int run = 0; run < Mine::kRuns; ++run) {
    const int channel = first_channel + Mine::column(run);
    if (channel >= destination.channels) break;
    const auto bias = load_pack<float, kRun>(destination.bias, channel, destination.bias != nullptr);
    const auto scales = load_pack<float, kRun>(destination.scales, channel, kInSteps);
#pragma unroll
    for (int row = 0; row < Mine::kRows; ++row) {
      Floats<kRun> values = Mine::values(sums, row, run);
      for (int i = 0; i < kRun; ++i) values[i] = (kInSteps ? values[i] * scales[i] : values[i]) + bias[i];
      if constexpr (kHasResidual) {
        const Floats<kRun> addend = widen(addends[run][row]);
        for (int i = 0; i < kRun; ++i) values[i] += kInSteps ? addend[i] * residual.elements.scale : addend[i];
      }
      Pack<T, kRun> result;
      if constexpr (kInSteps) {
        result = Quantizer(output.elements, arguments.low, arguments.high)(values);
      } else {
        result = clamp_to_halves(values, arguments.low, arguments.high);
      }
      if (const uint32_t pixel = first_pixel + Mine::row(row); pixel < arguments.pixels)
        pack_at<T, kRun>(output.elements.data, pixel * output.pixel_stride + channel) = result;
    }
  }
}

/// The blocks that split the depth: on Hopper a cluster of 2, 4 or 8, or else the block alone.
struct Team {
  __device__ static void meet() {
#if __CUDA_ARCH__ >= 900
    if (gridDim.y > 1) return __cluster_barrier_arrive(), __cluster_barrier_wait();
#endif
    __syncthreads();
  }

  __device__ static const void* shared_memory_of(uint32_t member, const float* mine) {
#if __CUDA_ARCH__ >= 900
    return __cluster_map_shared_rank(mine, member);
#else
    return mine;
#endif
  }
};

/// Adds up the team's sums for this block's part of the rows.
template <class Tile, int kWidth>
__device__ void finish_rows(const TileArguments& arguments, const float* sums, uint32_t first_pixel,
                            int first_channel) {
  constexpr int kPacksPerRow = Tile::kColumns / kWidth;
  static_assert(Tile::kThreads % kPacksPerRow == 0);
  const int column = threadIdx.x % kPacksPerRow * kWidth;
  if (first_channel + column >= arguments.destination.channels) return;
  const uint32_t part = Tile::kRows >> (__ffs(gridDim.y) - 1);
  const uint32_t end = min((blockIdx.y + 1) * part, arguments.pixels - first_pixel);
#pragma unroll 1
  for (uint32_t row = blockIdx.y * part + threadIdx.x / kPacksPerRow; row < end; row += Tile::kThreads / kPacksPerRow) {
    const int offset = row * (Tile::kColumns + kSumsPadding) + column;
    Floats<kWidth> total = load_pack<float, kWidth>(sums, offset);
#pragma unroll 4
    for (uint32_t other = 1; other < gridDim.y; ++other) {
      const auto partial = load_pack<float, kWidth>(Team::shared_memory_of(blockIdx.y ^ other, sums), offset);
      for (int i = 0; i < kWidth; ++i) total[i] += partial[i];
    }
    finish<kWidth>(arguments.destination, first_pixel + row, first_channel + column, total);
  }
}

/// Takes any destination.
template <class Tile>
__device__ void finish_through_shared_memory(const TileArguments& arguments, const typename Tile::Sums& sums,
                                             float* shared, uint32_t first_pixel, int first_channel) {
  using Mine = Share<Tile>;
  __syncthreads();
#pragma unroll
  for (int i = 0; i < Mine::kRuns * Mine::kRows; ++i) {
    const int run = i / Mine::kRows;
    const int row = i % Mine::kRows;
    store_pack<float, Tile::kRun>(shared, Mine::row(row) * (Tile::kColumns + kSumsPadding) + Mine::column(run),
                                  Mine::values(sums, row, run));
  }
  Team::meet();
  if (arguments.destination.width == kMaxPackWidth) {
    finish_rows<Tile, kMaxPackWidth>(arguments, shared, first_pixel, first_channel);
  } else if (arguments.destination.width > 1) {
    finish_rows<Tile, 2>(arguments, shared, first_pixel, first_channel);
  } else {
    finish_rows<Tile, 1>(arguments, shared, first_pixel, first_channel);
  }
  // A block's shared memory goes when it ends.
  if (gridDim.y > 1) Team::meet();
}

}  // namespace tandem::cuda
