#pragma once

#include "backends/cuda/kernels/indexing.cuh"
#include "backends/cuda/kernels/tiled/tiles.h"

// Asynchronous copies of a slice of either factor to shared memory.
//
// There a row takes kSliceBytes, and its pack p lies at p ^ (row % 8), so that eight rows' packs are in different
// banks. That is also the 128-byte swizzle that Hopper's tensor cores read.
namespace tandem::cuda {

__device__ inline void copy_pack(uint32_t target, const void* source) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(target), "l"(source));
}

/// These write zeros, and read nothing, unless `wanted`.
__device__ inline void copy_pack(uint32_t target, const void* source, bool wanted) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(target), "l"(source), "r"(wanted ? 16 : 0));
}

__device__ inline void copy_word(uint32_t target, const void* source, bool wanted) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(target), "l"(source), "r"(wanted ? 4 : 0));
}

__device__ inline void close_copy_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Until at most so many of the thread's groups are unfinished.
template <int kPending>
__device__ void await_copy_groups() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

__device__ inline void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

/// In each pass, eight threads copy a row.
__device__ inline uint32_t loaded_row() { return threadIdx.x / kPacksPerSlice; }
__device__ inline uint32_t loaded_pack() { return threadIdx.x % kPacksPerSlice; }
__device__ inline uint32_t loaded_place() {
  return loaded_row() * kSliceBytes + (loaded_pack() ^ loaded_row() % 8) * kMaxPackBytes;
}

template <class Tile>
class PixelLoader {
 public:
  __device__ explicit PixelLoader(const TileArguments& arguments) : arguments_(arguments) {}

  __device__ void move_to(uint32_t first_pixel) {
    const Sliding::Axis& rows = arguments_.rows;
    const Sliding::Axis& columns = arguments_.columns;
    const auto for_each_row = [&](const auto& corner_of) {
#pragma unroll
      for (int pass = 0; pass < kPasses; ++pass) {
        const uint32_t pixel = first_pixel + pass * kRowsPerPass + loaded_row();
        corners_[pass] = corner_of(pixel);
        if (pixel >= arguments_.pixels) corners_[pass].y = kFarOutside;
      }
    };
    if (arguments_.is_flat)
      return for_each_row([&](uint32_t pixel) { return Corner{0, 0, pixel * arguments_.pitch_bytes}; });
    for_each_row([&](uint32_t image) {
      const uint32_t x = source_of(columns, peel(image, columns.output), 0);
      const uint32_t y = source_of(rows, peel(image, rows.output), 0);
      return Corner{y, x, ((image * rows.input + y) * columns.input + x) * arguments_.pitch_bytes};
    });
  }

  __device__ void load(int slice, uint32_t stage) const {
    uint32_t kernel_row = slice * kPacksPerSlice + loaded_pack();
    const int byte = peel(kernel_row, arguments_.packs_per_tap) * kMaxPackBytes;
    const uint32_t across = peel(kernel_row, arguments_.kernel_width) * arguments_.columns.dilation;
    const uint32_t down = kernel_row < arguments_.rows.kernel ? kernel_row * arguments_.rows.dilation : kFarOutside;
    const uint32_t shift = (down * arguments_.columns.input + across) * arguments_.pitch_bytes + byte;

    const auto for_each_row = [&](const auto& copy) {
#pragma unroll
      for (int pass = 0; pass < kPasses; ++pass) {
        const Corner& corner = corners_[pass];
        copy(stage + loaded_place() + pass * kRowsPerPass * kSliceBytes, arguments_.input + (corner.offset + shift),
             corner.y + down < arguments_.rows.input && corner.x + across < arguments_.columns.input);
      }
    };
    if (!arguments_.reads_words) return for_each_row([](auto... parts) { copy_pack(parts...); });
    for_each_row([&](uint32_t target, const std::byte* source, bool inside) {
#pragma unroll
      for (int word = 0; word < kMaxPackBytes; word += 4)
        copy_word(target + word, source + word, inside && byte + word < arguments_.channel_bytes);
    });
  }

 private:
  static constexpr int kRowsPerPass = Tile::kThreads / kPacksPerSlice;
  static constexpr int kPasses = Tile::kRows / kRowsPerPass;
  static constexpr uint32_t kFarOutside = 1 << 30;

  /// Of a pixel's window. Unsigned, so that one comparison tests both ends.
  struct Corner {
    uint32_t y;
    uint32_t x;
    uint32_t offset;
  };

  const TileArguments& arguments_;
  std::array<Corner, kPasses> corners_;
};

/// Tensor cores give each of four threads two of every eight columns. Channels are dealt out to the columns so that a
/// thread's are `kRun` neighbours, which it stores at once. This only moves bits, so it distributes over disjoint sums.
template <int kRun>
__device__ constexpr uint32_t channel_in_column(uint32_t column) {
  const uint32_t group = column / (4 * kRun);
  const uint32_t eighth = column % (4 * kRun) / 8;
  const uint32_t thread = column % 8 / 2;
  return (group * 4 + thread) * kRun + eighth * 2 + column % 2;
}

/// In a run, a layer finds its weights in memory and not in the L2 cache. All blocks together send for them at once,
/// where the ring of stages would wait for one slice after the other.
__device__ inline void prefetch_weights(const TileArguments& arguments) {
  const uint32_t threads = gridDim.x * gridDim.y * blockDim.x;
  const uint32_t first = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
#pragma unroll 1
  for (uint32_t line = first; line < arguments.slices * arguments.weight_rows; line += threads)
    prefetch(arguments.weights + line * kSliceBytes);
}

template <class Tile>
class WeightLoader {
 public:
  __device__ WeightLoader(const TileArguments& arguments, int first_channel)
      : slice_bytes_(arguments.weight_rows * kSliceBytes),
        first_(arguments.weights + (first_channel + channel_in_column<Tile::kRun>(loaded_row())) * kSliceBytes +
               loaded_pack() * kMaxPackBytes) {}

  __device__ void load(int slice, uint32_t stage) const {
    const std::byte* source = first_ + slice * slice_bytes_;
#pragma unroll
    for (int row = 0; row < Tile::kColumns; row += Tile::kThreads / kPacksPerSlice)
      copy_pack(stage + row * kSliceBytes + loaded_place(), source + channel_in_column<Tile::kRun>(row) * kSliceBytes);
  }

 private:
  uint32_t slice_bytes_;
  const std::byte* first_;
};

}  // namespace tandem::cuda
