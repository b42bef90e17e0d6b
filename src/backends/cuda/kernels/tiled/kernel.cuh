#pragma once

#include "backends/cuda/kernels/tiled/finishing.cuh"

namespace tandem::cuda {

/// How a block's tile is divided among its warps. Whatever derives from this multiplies:
///   publish()                 makes the thread's finished copies visible to the tensor cores, before a barrier;
///   start(sums, left, right)  may begin to add a slice's product to the sums, while the next copies are issued;
///   finish(sums, left, right) completes that.
template <class T, int kTileRows, int kTileColumns, int kRowsOfWarp, int kColumnsOfWarp>
struct TileShape {
  using Element = T;
  using Sum = std::conditional_t<std::is_same_v<T, half>, float, int>;
  static constexpr int kRows = kTileRows;
  static constexpr int kColumns = kTileColumns;
  static_assert(kMaxTileColumns % kColumns == 0);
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

/// Runs ahead of a block's products, through the slices of all its tiles, and copies them to a ring of stages.
template <class Tile>
class Feeder {
 public:
  __device__ Feeder(const TileArguments& arguments, uint32_t shared, uint32_t first_pixel, int first_channel)
      : arguments_(arguments),
        pixels_(arguments),
        weights_(arguments, first_channel),
        shared_(shared),
        first_channel_(first_channel),
        pixel_(first_pixel) {
    slice_ = first_slice();
    start_tile();
  }

  __device__ int first_slice() const { return blockIdx.y * arguments_.slices >> arguments_.split_bits; }
  __device__ int end_slice() const { return (blockIdx.y + 1) * arguments_.slices >> arguments_.split_bits; }

  __device__ uint32_t pixels_at(int stage) const { return shared_ + stage * Tile::kRows * kSliceBytes; }
  __device__ uint32_t weights_at(int stage, int slice) const {
    const int slot = arguments_.keeps_weights ? slice - first_slice() : stage;
    return shared_ + arguments_.weights_offset + slot * Tile::kColumns * kSliceBytes;
  }
  __device__ static int after(int stage) { return stage + 1 == kStages ? 0 : stage + 1; }

  /// All that are kept, or else those for the first stages. They do not wait for the kernel before.
  __device__ void copy_first_weights() const {
    const int end = arguments_.keeps_weights ? end_slice() : min(end_slice(), slice_ + kStages - 1);
#pragma unroll 1
    for (int slice = slice_; slice < end; ++slice) weights_.load(slice, weights_at(slice - slice_, slice));
  }

  /// Closes a group of copies, which is empty once all slices have had theirs.
  __device__ void copy_next(bool with_weights) {
    if (pixel_ < arguments_.pixels) {
      pixels_.load(slice_, pixels_at(stage_));
      if (with_weights) weights_.load(slice_, weights_at(stage_, slice_));
      stage_ = after(stage_);
      if (++slice_ == end_slice()) {
        slice_ = first_slice();
        pixel_ += arguments_.pixel_step;
        if (pixel_ < arguments_.pixels) start_tile();
      }
    }
    close_copy_group();
  }

 private:
  __device__ void start_tile() {
    pixels_.move_to(pixel_);
    prefetch_residual<Tile>(arguments_, pixel_, first_channel_);
  }

  const TileArguments& arguments_;
  PixelLoader<Tile> pixels_;
  WeightLoader<Tile> weights_;
  uint32_t shared_;
  int first_channel_;
  uint32_t pixel_;
  int slice_;
  int stage_ = 0;
};

template <class Tile>
__global__ void __launch_bounds__(Tile::kThreads, Tile::kBlocksPerProcessor)
    tiled_convolution(const __grid_constant__ TileArguments arguments) {
  // The swizzle goes by the address's bits.
  extern __shared__ __align__(8 * kSliceBytes) float shared[];
  const auto shared_address = static_cast<uint32_t>(__cvta_generic_to_shared(shared));
  const Destination& destination = arguments.destination;

  // Neighbouring blocks take the same pixels, and find them in the L2 cache.
  uint32_t row_tile = blockIdx.x;
  const int first_channel = peel(row_tile, arguments.column_tiles) * Tile::kColumns;
  Feeder<Tile> feeder(arguments, shared_address, row_tile * Tile::kRows, first_channel);
  feeder.copy_first_weights();
  if (!arguments.keeps_weights) prefetch_weights(arguments);
  await_inputs();
  if (arguments.finishes_in_registers)
    copy_channel_terms<Tile>(destination, first_channel, shared_address + arguments.bias_offset);
#pragma unroll 1
  for (int i = 1; i < kStages; ++i) feeder.copy_next(false);

  int stage = 0;
#pragma unroll 1
  for (uint32_t pixel = row_tile * Tile::kRows; pixel < arguments.pixels; pixel += arguments.pixel_step) {
    typename Tile::Sums sums{};
#pragma unroll 1
    for (int slice = feeder.first_slice(); slice < feeder.end_slice(); ++slice) {
      await_copy_groups<kStages - 2>();
      Tile::publish();
      // Everyone's copies of this slice have arrived, and everyone is done with the one before.
      __syncthreads();
      Tile::start(sums, feeder.pixels_at(stage), feeder.weights_at(stage, slice));
      feeder.copy_next(!arguments.keeps_weights);
      Tile::finish(sums, feeder.pixels_at(stage), feeder.weights_at(stage, slice));
      stage = Feeder<Tile>::after(stage);
    }

    const float* terms = shared + arguments.bias_offset / sizeof(float);
    if (!arguments.finishes_in_registers) {
      return finish_through_shared_memory<Tile>(arguments, sums, shared, pixel, first_channel);
    } else if (destination.residual.elements.data) {
      finish_in_registers<Tile, Extra::Residual>(arguments, sums, terms, pixel, first_channel);
    } else if (destination.is_curved) {
      finish_in_registers<Tile, Extra::Curve>(arguments, sums, terms, pixel, first_channel);
    } else {
      finish_in_registers<Tile, Extra::None>(arguments, sums, terms, pixel, first_channel);
    }
  }
}

/// The limit belongs to the kernel, which layers and threads share, so all ask for the device's.
template <class Tile>
void allow_all_shared_memory() {
  int most = 0;
  cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  cudaFuncSetAttribute(tiled_convolution<Tile>, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
}

template <class Tile>
void launch_tiles(const TileArguments& arguments, uint32_t blocks, uint32_t splits, size_t shared_bytes,
                  cudaStream_t stream) {
  allow_all_shared_memory<Tile>();
  launch(tiled_convolution<Tile>, {dim3(blocks, splits), Tile::kThreads, shared_bytes, splits > 1}, stream, arguments);
}

template <class Tile>
int count_blocks_per_processor(size_t shared_bytes) {
  allow_all_shared_memory<Tile>();
  int blocks = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled_convolution<Tile>, Tile::kThreads, shared_bytes);
  return blocks;
}

template <class Tile>
constexpr TileKernel kernel_for() {
  constexpr DataType kType = std::is_same_v<typename Tile::Element, half> ? DataType::Float16 : DataType::Int8;
  return {Tile::kFamily,
          kType,
          Tile::kRows,
          Tile::kColumns,
          Tile::kRun,
          launch_tiles<Tile>,
          count_blocks_per_processor<Tile>};
}

}  // namespace tandem::cuda
