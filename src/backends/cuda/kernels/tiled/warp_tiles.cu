// Each warp loads fragments from shared memory to its registers, and multiplies them there.

#include "backends/cuda/kernels/tiled/kernel.cuh"

namespace tandem::cuda {
namespace {

/// Four matrices of 8 rows by one pack. Each thread names a row, and gets a word of each matrix.
__device__ uint4 load_fragments(uint32_t address) {
  uint4 words;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "r"(address));
  return words;
}

// NOLINTBEGIN(readability-non-const-parameter): the instruction writes the sums.
/// 16 rows by 8 columns, two packs deep.
__device__ void multiply(float* sums, uint4 left, uint32_t right0, uint32_t right1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
      "%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right0), "r"(right1));
}

__device__ void multiply(int* sums, uint4 left, uint32_t right0, uint32_t right1) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right0), "r"(right1));
}
// NOLINTEND(readability-non-const-parameter)

template <class T, int kRows, int kColumns, int kWarpRows, int kWarpColumns>
struct WarpTile : TileShape<T, kRows, kColumns, kWarpRows, kWarpColumns> {
  using Shape = TileShape<T, kRows, kColumns, kWarpRows, kWarpColumns>;
  static constexpr std::string_view kFamily = "warp";

  __device__ static void publish() {}
  __device__ static void start(Shape::Sums& /*sums*/, uint32_t /*pixels*/, uint32_t /*weights*/) {}

  __device__ static void finish(Shape::Sums& sums, uint32_t pixels, uint32_t weights) {
    const uint32_t lane = threadIdx.x % 32;
    const uint32_t left_row = pixels + (Shape::warp_row() + lane % 16) * kSliceBytes;
    const uint32_t right_row = weights + (Shape::warp_column() + lane / 16 * 8 + lane % 8) * kSliceBytes;
    const auto fragments = [&](uint32_t row, uint32_t pack) {
      return load_fragments(row + (pack ^ lane % 8) * kMaxPackBytes);
    };
#pragma unroll
    for (int pack = 0; pack < kPacksPerSlice; pack += 2) {
      std::array<uint4, kWarpRows / 16> left;
#pragma unroll
      for (int i = 0; i < kWarpRows / 16; ++i) left[i] = fragments(left_row + 16 * kSliceBytes * i, pack + lane / 16);
#pragma unroll
      for (int j = 0; j < kWarpColumns / 16; ++j) {
        const uint4 right = fragments(right_row + 16 * kSliceBytes * j, pack + lane / 8 % 2);
#pragma unroll
        for (int i = 0; i < kWarpRows / 16; ++i) {
          multiply(&sums[i][8 * j], left[i], right.x, right.y);
          multiply(&sums[i][8 * j + 4], left[i], right.z, right.w);
        }
      }
    }
  }
};

constexpr std::array kKernels{
    kernel_for<WarpTile<half, 128, 128, 32, 64>>(),   kernel_for<WarpTile<half, 128, 64, 32, 64>>(),
    kernel_for<WarpTile<half, 64, 64, 32, 32>>(),     kernel_for<WarpTile<half, 64, 32, 16, 32>>(),
    kernel_for<WarpTile<int8_t, 128, 128, 32, 64>>(), kernel_for<WarpTile<int8_t, 128, 64, 32, 64>>(),
    kernel_for<WarpTile<int8_t, 64, 64, 16, 64>>(),   kernel_for<WarpTile<int8_t, 64, 32, 16, 32>>(),
};

}  // namespace

std::span<const TileKernel> warp_tile_kernels() { return kKernels; }

}  // namespace tandem::cuda
