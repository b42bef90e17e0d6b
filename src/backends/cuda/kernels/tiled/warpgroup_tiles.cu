// Four warps together have the tensor cores read both factors from shared memory, in the background.

#include "backends/cuda/kernels/tiled/kernel.cuh"

namespace tandem::cuda {
namespace {

/// Of rows with the 128-byte swizzle. Source: the PTX manual, "Matrix Descriptor Format".
__device__ uint64_t descriptor_of(uint32_t address) {
  constexpr uint64_t kBytesPerEightRows = uint64_t{8} * kSliceBytes;
  constexpr uint64_t kSwizzle128 = 1;
  return (address & 0x3FFFF) >> 4 | uint64_t{1} << 16 | (kBytesPerEightRows >> 4) << 32 | kSwizzle128 << 62;
}

// The instruction names each of its registers.
#define TANDEM_SUMS_4(kind, i) kind(sums[i]), kind(sums[(i) + 1]), kind(sums[(i) + 2]), kind(sums[(i) + 3])
#define TANDEM_SUMS_16(kind, i) \
  TANDEM_SUMS_4(kind, i), TANDEM_SUMS_4(kind, (i) + 4), TANDEM_SUMS_4(kind, (i) + 8), TANDEM_SUMS_4(kind, (i) + 12)
#define TANDEM_SUMS_32(kind, i) TANDEM_SUMS_16(kind, i), TANDEM_SUMS_16(kind, (i) + 16)
#define TANDEM_SUMS_64(kind) TANDEM_SUMS_32(kind, 0), TANDEM_SUMS_32(kind, 32)
#define TANDEM_NAMES_32                                                                                                \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30," \
  "%31"
#define TANDEM_NAMES_64                                                                           \
  TANDEM_NAMES_32                                                                                 \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54," \
  "%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define TANDEM_MULTIPLY(form, operands, ...) \
  asm volatile("wgmma.mma_async.sync.aligned." form " " operands ";" : __VA_ARGS__ : "l"(left), "l"(right))

/// 64 rows by 64 or 128 columns, two packs deep.
__device__ void multiply(std::array<float, 32>& sums, uint64_t left, uint64_t right) {
  TANDEM_MULTIPLY("m64n64k16.f32.f16.f16", "{" TANDEM_NAMES_32 "}, %32, %33, 1, 1, 1, 0, 0", TANDEM_SUMS_32("+f", 0));
}
__device__ void multiply(std::array<float, 64>& sums, uint64_t left, uint64_t right) {
  TANDEM_MULTIPLY("m64n128k16.f32.f16.f16", "{" TANDEM_NAMES_64 "}, %64, %65, 1, 1, 1, 0, 0", TANDEM_SUMS_64("+f"));
}
__device__ void multiply(std::array<int, 32>& sums, uint64_t left, uint64_t right) {
  TANDEM_MULTIPLY("m64n64k32.s32.s8.s8", "{" TANDEM_NAMES_32 "}, %32, %33, 1", TANDEM_SUMS_32("+r", 0));
}
__device__ void multiply(std::array<int, 64>& sums, uint64_t left, uint64_t right) {
  TANDEM_MULTIPLY("m64n128k32.s32.s8.s8", "{" TANDEM_NAMES_64 "}, %64, %65, 1", TANDEM_SUMS_64("+r"));
}

/// Keeps the compiler from reading a sum before the wait that makes it valid.
__device__ void pin(float& sum) { asm volatile("" : "+f"(sum)::"memory"); }
__device__ void pin(int& sum) { asm volatile("" : "+r"(sum)::"memory"); }

template <class T, int kRows, int kColumns>
struct WarpgroupTile : TileShape<T, kRows, kColumns, 16, kColumns> {
  using Shape = TileShape<T, kRows, kColumns, 16, kColumns>;
  static constexpr std::string_view kFamily = "warpgroup";

  __device__ static void publish() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

  __device__ static void start(Shape::Sums& sums, uint32_t pixels, uint32_t weights) {
    // By way of a shuffle, the compiler knows that the warp's threads agree.
    const uint32_t warpgroup = kRows == 64 ? 0 : __shfl_sync(~0U, threadIdx.x / 128, 0);
    const uint64_t left = descriptor_of(pixels + warpgroup * 64 * kSliceBytes);
    const uint64_t right = descriptor_of(weights);
    for (auto& sum : sums[0]) pin(sum);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int pack = 0; pack < kPacksPerSlice; pack += 2) multiply(sums[0], left + pack, right + pack);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  }

  __device__ static void finish(Shape::Sums& sums, uint32_t /*pixels*/, uint32_t /*weights*/) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    for (auto& sum : sums[0]) pin(sum);
  }
};

constexpr std::array kKernels{
    kernel_for<WarpgroupTile<half, 256, 128>>(),   kernel_for<WarpgroupTile<half, 128, 128>>(),
    kernel_for<WarpgroupTile<half, 128, 64>>(),    kernel_for<WarpgroupTile<half, 64, 128>>(),
    kernel_for<WarpgroupTile<half, 64, 64>>(),     kernel_for<WarpgroupTile<int8_t, 256, 128>>(),
    kernel_for<WarpgroupTile<int8_t, 128, 128>>(), kernel_for<WarpgroupTile<int8_t, 128, 64>>(),
    kernel_for<WarpgroupTile<int8_t, 64, 128>>(),  kernel_for<WarpgroupTile<int8_t, 64, 64>>(),
};

}  // namespace

std::span<const TileKernel> warpgroup_tile_kernels() { return kKernels; }

}  // namespace tandem::cuda
