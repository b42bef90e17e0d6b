#pragma once

#include "backends/cuda/kernels/tiled/finishing.cuh"

namespace tandem::cuda {

/// How a block's tile is divided among its warps. Whatever derives from this multiplies:
///   publish()           makes the thread's finished copies visible to the tensor cores, before a barrier;
///   start(sums, stage)  may begin to add a slice's product to the sums, while the next copies are issued;
///   finish(sums, stage) completes that.
template <class T, int kTileRows, int kTileColumns, int kRowsOfWarp, int kColumnsOfWarp>
struct TileShape {
  using Element = T;
  using Sum = std::conditional_t<std::is_same_v<T, half>, float, int>;
  static constexpr int kRows = kTileRows;
  static constexpr int kColumns = kTileColumns;
  static constexpr int kWarpRows = kRowsOfWarp;
  static constexpr int kWarpColumns = kColumnsOfWarp;
  static constexpr int kThreads = 32 * (kRows / kWarpRows) * (kColumns / kWarpColumns);
  static constexpr int kRun = std::min<int>(kMaxPackBytes / sizeof(T), kWarpColumns / 4);
  /// Beside the sums, a thread gets 64 registers.
  static constexpr int kBlocksPerProcessor = std::max(65536 / (kThreads * (kWarpRows * kWarpColumns / 32 + 64)), 1);

  /// For each 16 rows, four sums for each 8 columns: two in the thread's row and two in the one 8 below.
  using Sums = std::array<std::array<Sum, kWarpColumns / 2>, kWarpRows / 16>;

  __device__ static int warp_row() { return threadIdx.x / 32 % (kRows / kWarpRows) * kWarpRows; }
  __device__ static int warp_column() { return threadIdx.x / 32 / (kRows / kWarpRows) * kWarpColumns; }
};

template <class Tile>
__global__ void __launch_bounds__(Tile::kThreads, Tile::kBlocksPerProcessor)
    tiled_convolution(const __grid_constant__ TileArguments arguments) {
  constexpr uint32_t kStageBytes = (Tile::kRows + Tile::kColumns) * kSliceBytes;
  // The swizzle goes by the address's bits.
  extern __shared__ __align__(8 * kSliceBytes) float shared[];
  const auto first_stage = static_cast<uint32_t>(__cvta_generic_to_shared(shared));
  const uint32_t last_stage = first_stage + (arguments.stages - 1) * kStageBytes;

  // Neighbouring blocks take the same pixels, and find them in the L2 cache.
  uint32_t row_tile = blockIdx.x;
  const int first_channel = peel(row_tile, arguments.column_tiles) * Tile::kColumns;
  const uint32_t first_pixel = row_tile * Tile::kRows;
  const int begin = blockIdx.y * arguments.slices_per_block;
  const int end = min(begin + arguments.slices_per_block, arguments.slices);
  const int ahead = arguments.stages - 1;

  const WeightLoader<Tile> weights(arguments, first_channel);
#pragma unroll 1
  for (int i = 0; i < min(ahead, end - begin); ++i) weights.load(begin + i, first_stage + i * kStageBytes);
  const PixelLoader<Tile> pixels(arguments, first_pixel);
  prefetch_addends<Tile>(arguments, first_pixel, first_channel);
  await_inputs();
#pragma unroll 1
  for (int i = 0; i < ahead; ++i) {
    if (begin + i < end) pixels.load(begin + i, first_stage + i * kStageBytes);
    close_copy_group();
  }

  typename Tile::Sums sums{};
  uint32_t full = first_stage;
  uint32_t empty = last_stage;
#pragma unroll 1
  for (int slice = begin; slice < end; ++slice) {
    await_copy_groups(ahead - 1);
    Tile::publish();
    // Everyone's copies of this slice have arrived, and everyone is done with the one before.
    __syncthreads();
    Tile::start(sums, full);
    if (slice + ahead < end) {
      pixels.load(slice + ahead, empty);
      weights.load(slice + ahead, empty);
    }
    close_copy_group();
    Tile::finish(sums, full);
    empty = full;
    full = full == last_stage ? first_stage : full + kStageBytes;
  }

  if (!arguments.finishes_in_registers) {
    finish_through_shared_memory<Tile>(arguments, sums, shared, first_pixel, first_channel);
  } else if (arguments.destination.residual.elements.data) {
    finish_in_registers<Tile, true>(arguments, sums, first_pixel, first_channel);
  } else {
    finish_in_registers<Tile, false>(arguments, sums, first_pixel, first_channel);
  }
}

template <class Tile>
void launch_tiles(const TileArguments& arguments, uint32_t tiles, uint32_t splits, size_t shared_bytes,
                  cudaStream_t stream) {
  // The limit belongs to the kernel, which layers and threads share, so all ask for the device's.
  int most = 0;
  cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  cudaFuncSetAttribute(tiled_convolution<Tile>, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
  launch(tiled_convolution<Tile>, {dim3(tiles, splits), Tile::kThreads, shared_bytes, splits > 1}, stream, arguments);
}

template <class Tile>
constexpr TileKernel kernel_for() {
  constexpr DataType kType = std::is_same_v<typename Tile::Element, half> ? DataType::Float16 : DataType::Int8;
  return {Tile::kFamily, kType, Tile::kRows, Tile::kColumns, Tile::kRun, launch_tiles<Tile>};
}

}  // namespace tandem::cuda
