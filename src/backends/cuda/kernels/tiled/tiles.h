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
/// One more than the slices that are on their way at a time. Timing other depths for each layer gains under 1%.
inline constexpr int kStages = 3;
inline constexpr int kMaxTileColumns = 128;
/// After each row of sums in shared memory, so that rows start in different banks.
inline constexpr int kSumsPadding = 4;

struct TileArguments {
  const std::byte* input = nullptr;
  bool reads_words = false;  ///< Of 4 bytes, where packs are not aligned.
  int pitch_bytes = 0;       ///< From one pixel to the next.
  int channel_bytes = 0;     ///< In the depth, zeros round these up to whole packs.
  Sliding::Axis rows;
  Sliding::Axis columns;
  Divisor packs_per_tap;
  Divisor kernel_width;
  uint32_t pixels = 0;

  const std::byte* weights = nullptr;  ///< [slice, column, depth], with zeros up to whole slices and tiles.
  uint32_t weight_rows = 0;
  int slices = 0;
  int split_bits = 0;  ///< A cluster of two to the power of this many blocks splits the depth.
  /// Whether a block loads its weights once and keeps them. It must, unless it has more slices than stages.
  bool keeps_weights = false;
  Divisor column_tiles;
  uint32_t pixel_step = 0;  ///< To a block's next tile, if there is one.

  /// In shared memory, after the stages of the input.
  uint32_t weights_offset = 0;
  uint32_t bias_offset = 0;  ///< The scales follow.

  bool is_flat = false;  ///< Whether an output pixel reads just the input pixel of the same number.
  Destination destination;
  /// Whether the sums go straight from the registers to the output, as they must if a block has several tiles.
  /// That needs an unsplit depth, and a plain destination in aligned runs that has no residual if it is curved.
  bool finishes_in_registers = false;
};

struct TileKernel {
  std::string_view family;
  DataType type = DataType::Unknown;
  int rows = 0;
  int columns = 0;
  int run = 0;  ///< How many neighbouring channels a thread holds.
  void (*launch)(const TileArguments&, uint32_t blocks, uint32_t splits, size_t shared_bytes, cudaStream_t) = nullptr;
  int (*blocks_per_processor)(size_t shared_bytes) = nullptr;
};

/// For Ampere and later, Orin included.
std::span<const TileKernel> warp_tile_kernels();
/// For Hopper alone.
std::span<const TileKernel> warpgroup_tile_kernels();

}  // namespace tandem::cuda
