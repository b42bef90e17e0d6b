#pragma once

#include <driver_types.h>

#include <span>
#include <string_view>

#include "backends/cuda/kernels/destination.h"

// A convolution as a matrix product on tensor cores, in float16 or int8. A row is an output pixel, a column is an
// output channel, and the depth runs over the window's taps and their channels. The left factor is never written out:
// each block gathers its rows from the image into shared memory, one slice of the depth at a time.
namespace tandem::cuda {

inline constexpr int kSliceBytes = 128;
inline constexpr int kPacksPerSlice = kSliceBytes / kMaxPackBytes;
inline constexpr int kMaxStages = 8;
/// After each row of sums in shared memory, so that rows start in different banks.
inline constexpr int kSumsPadding = 4;

struct TileArguments {
  /// How the input is read: by packs, by packs that are kept in the L1 cache for the next tap, or by 4-byte words
  /// where packs are not aligned.
  enum class Reads : uint8_t { Packs, CachedPacks, Words };

  const std::byte* input = nullptr;
  Reads reads = Reads::Packs;
  int pitch_bytes = 0;    ///< From one pixel to the next.
  int channel_bytes = 0;  ///< In the depth, zeros round these up to whole packs.
  Sliding::Axis rows;
  Sliding::Axis columns;
  Divisor packs_per_tap;
  Divisor kernel_width;
  uint32_t pixels = 0;

  const std::byte* weights = nullptr;  ///< [column, depth], with zeros up to whole slices.
  int slices = 0;
  int slices_per_block = 0;  ///< Fewer than `slices` if a cluster of blocks splits the depth.
  int stages = 2;            ///< One more than the slices that are on their way at a time.
  Divisor column_tiles;

  Destination destination;
  /// Whether the sums go straight from the registers to the output. That needs an unsplit depth, an output and a
  /// residual of the input's type with evenly spaced pixels and aligned runs, and an activation that only clamps.
  bool finishes_in_registers = false;
  float low = 0;  ///< Of that clamp.
  float high = 0;
};

struct TileKernel {
  std::string_view family;
  DataType type = DataType::Unknown;
  int rows = 0;
  int columns = 0;
  int run = 0;  ///< How many neighbouring channels a thread holds.
  void (*launch)(const TileArguments&, uint32_t tiles, uint32_t splits, size_t shared_bytes, cudaStream_t) = nullptr;
};

/// For Ampere and later, Orin included.
std::span<const TileKernel> warp_tile_kernels();
/// For Hopper alone.
std::span<const TileKernel> warpgroup_tile_kernels();

}  // namespace tandem::cuda
