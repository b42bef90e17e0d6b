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

  /// Four of a run's sums, from `first` on.
  __device__ static Floats<4> values(const typename Tile::Sums& sums, int row, int run, int first) {
    Floats<4> values;
    for (int i = 0; i < 4; ++i) values[i] = sums[row / 2][(run * Tile::kRun + first + i) / 2 * 4 + row % 2 * 2 + i % 2];
    return values;
  }
};

/// The bias and the scales of the block's channels, for `finish_in_registers`.
template <class Tile>
__device__ void copy_channel_terms(const Destination& destination, int first_channel, uint32_t target) {
  constexpr int kPacks = Tile::kColumns / 4;
  if (threadIdx.x >= 2 * kPacks) return;
  const float* terms = threadIdx.x < kPacks ? destination.bias : destination.scales;
  const int channel = first_channel + threadIdx.x % kPacks * 4;
  copy_pack(target + threadIdx.x * kMaxPackBytes, terms + channel, terms != nullptr && channel < destination.channels);
}

/// Starts a tile of a plain destination's residual on its way to the L2 cache.
template <class Tile>
__device__ void prefetch_residual(const TileArguments& arguments, uint32_t first_pixel, int first_channel) {
  using T = typename Tile::Element;
  const Images& residual = arguments.destination.residual;
  if (residual.elements.data == nullptr || !arguments.finishes_in_registers) return;
  const uint32_t pixel = first_pixel + threadIdx.x % Tile::kRows;
  const int column = threadIdx.x / Tile::kRows * (128 / sizeof(T));
  if (pixel < arguments.pixels && column < Tile::kColumns && first_channel + column < arguments.destination.channels)
    prefetch(static_cast<const T*>(residual.elements.data) + pixel * residual.pixel_stride + first_channel + column);
}

enum class Extra : uint8_t { None, Residual, Curve };

template <class Tile, Extra kExtra>
__device__ void finish_in_registers(const TileArguments& arguments, const typename Tile::Sums& sums, const float* terms,
                                    uint32_t first_pixel, int first_channel) {
  using T = typename Tile::Element;
  using Mine = Share<Tile>;
  using Run = Pack<T, Tile::kRun>;
  using Quads = std::array<Pack<T, 4>, Tile::kRun / 4>;
  constexpr bool kInSteps = std::is_same_v<T, int8_t>;
  const Destination& destination = arguments.destination;
  const auto is_inside = [&](int row, int run) {
    return first_pixel + Mine::row(row) < arguments.pixels && first_channel + Mine::column(run) < destination.channels;
  };
  // A thread's runs lie four apart.
  const auto runs_in = [&](const Images& images, int row) {
    const uint32_t pixel = first_pixel + Mine::row(row);
    return &pack_at<T, Tile::kRun>(images.elements.data, pixel * images.pixel_stride + first_channel + Mine::column(0));
  };

  // One run ahead of the stores, which for all the compiler knows could change what a later load reads.
  std::array<Run, Mine::kRows> next_addends{};
  const auto load_addends = [&](int run) {
    for (int row = 0; kExtra == Extra::Residual && run < Mine::kRuns && row < Mine::kRows; ++row) {
      if (is_inside(row, run)) next_addends[row] = runs_in(destination.residual, row)[4 * run];
    }
  };
  load_addends(0);
#pragma unroll
  for (int run = 0; run < Mine::kRuns; ++run) {
    const auto addends = as_bits<std::array<Quads, Mine::kRows>>(next_addends);
    load_addends(run + 1);
    std::array<Quads, Mine::kRows> results;
#pragma unroll
    for (int quad = 0; quad < Tile::kRun / 4; ++quad) {
      const auto bias = load_pack<float, 4>(terms, Mine::column(run) + 4 * quad);
      const auto scales = load_pack<float, 4>(terms, Tile::kColumns + Mine::column(run) + 4 * quad, kInSteps);
#pragma unroll
      for (int row = 0; row < Mine::kRows; ++row) {
        Floats<4> values = Mine::values(sums, row, run, 4 * quad);
        for (int i = 0; i < 4; ++i) values[i] = (kInSteps ? values[i] * scales[i] : values[i]) + bias[i];
        if constexpr (kExtra == Extra::Residual) {
          const Floats<4> addend = widen(addends[row][quad]);
          for (int i = 0; i < 4; ++i)
            values[i] += kInSteps ? addend[i] * destination.residual.elements.scale : addend[i];
        }
        if constexpr (kExtra == Extra::Curve) apply_curve<4>(destination.activation, values);
        results[row][quad] = narrow<T>(destination, values);
      }
    }
#pragma unroll
    for (int row = 0; row < Mine::kRows; ++row) {
      if (is_inside(row, run)) runs_in(destination.output, row)[4 * run] = as_bits<Run>(results[row]);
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
  const uint32_t part = Tile::kRows >> arguments.split_bits;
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
    const int offset = Mine::row(row) * (Tile::kColumns + kSumsPadding) + Mine::column(run);
#pragma unroll
    for (int first = 0; first < Tile::kRun; first += 4)
      store_pack<float, 4>(shared, offset + first, Mine::values(sums, row, run, first));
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
