#include "backends/cuda/operations/tiled_convolution.h"

#include <algorithm>
#include <cmath>

#include "backends/cuda/operations/epilogue.h"
#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/tile_operands.h"
#include "backends/cuda/runtime/device.h"

namespace tandem::cuda {
namespace {

/// One way to cut the product into blocks.
struct Tiling {
  const TileKernel* kernel;
  int splits;  ///< Of the depth.
  bool keeps_weights;
  bool persists;  ///< Whether there are only as many blocks as fit the device, and each goes on to further tiles.

  std::string name() const {
    return fmt::format("{} {}x{}, {} splits, {}, {}", kernel->family, kernel->rows, kernel->columns, splits,
                       keeps_weights ? "keeping" : "streaming", persists ? "persistent" : "once");
  }
};

/// A tiling's consequences for one convolution.
struct Division {
  int64_t row_tiles;
  int64_t column_tiles;
  int slices_per_block;
  bool finishes_in_registers;
  size_t weights_offset;
  size_t bias_offset;
  size_t shared_bytes;

  Division(const Convolution& convolution, const TileArguments& arguments, const Tiling& tiling) {
    const TileKernel& kernel = *tiling.kernel;
    const auto& [input, weights, output, window, groups, transposed, epilogue] = convolution;
    row_tiles = ceil_div(arguments.pixels, kernel.rows);
    column_tiles = ceil_div(output.shape[1], kernel.columns);
    slices_per_block = static_cast<int>(ceil_div(arguments.slices, tiling.splits));
    finishes_in_registers = tiling.splits == 1 && is_plain(epilogue, output, kernel.type) &&
                            common_width(finished_views(epilogue, output), kernel.run) == kernel.run &&
                            !(epilogue.residual && is_curved(epilogue.activation, output));

    const size_t stages = tiling.persists ? kStages : std::min(kStages, slices_per_block);
    const size_t weight_slots = tiling.keeps_weights ? slices_per_block : stages;
    weights_offset = stages * kernel.rows * kSliceBytes;
    bias_offset = weights_offset + weight_slots * kernel.columns * kSliceBytes;
    shared_bytes = finishes_in_registers
                       ? bias_offset + sizeof(float) * 2 * kernel.columns
                       : std::max(bias_offset, sizeof(float) * kernel.rows * (kernel.columns + kSumsPadding));
  }

  int64_t tiles() const { return row_tiles * column_tiles; }
};

std::vector<const TileKernel*> kernels_for(DataType type, int64_t channels) {
  std::vector<const TileKernel*> kernels;
  const auto add = [&](std::span<const TileKernel> family) {
    for (const TileKernel& kernel : family) {
      constexpr int kNarrowTile = 64;
      if (kernel.type == type && (kernel.columns <= kNarrowTile || channels > kNarrowTile)) kernels.push_back(&kernel);
    }
  };
  if (device().has_warpgroup_tiles()) add(warpgroup_tile_kernels());
  add(warp_tile_kernels());
  return kernels;
}

/// Leaves out what cannot work, and what has no chance to win.
bool is_worth_timing(const Tiling& tiling, const Division& division, int slices) {
  const int64_t processors = device().processors;
  if (division.shared_bytes > device().shared_bytes_per_block) return false;
  if (!tiling.keeps_weights && division.slices_per_block <= kStages) return false;
  if (tiling.persists) return division.finishes_in_registers && division.tiles() > processors;
  // Splitting is for processors that would be idle.
  return tiling.splits == 1 ||
         (device().has_clusters() && tiling.splits <= slices && division.tiles() * tiling.splits <= 3 * processors);
}

std::vector<Tiling> tilings_of(const Convolution& convolution, const TileOperands& operands) {
  std::vector<Tiling> tilings;
  for (const TileKernel* kernel : kernels_for(operands.type(), convolution.output.shape[1])) {
    for (const int splits : {1, 2, 4, 8}) {
      for (const auto& [keeps, persists] : {std::pair(false, false), {true, false}, {false, true}, {true, true}}) {
        const Tiling tiling{kernel, splits, keeps, persists};
        if (is_worth_timing(tiling, {convolution, operands.arguments(), tiling}, operands.arguments().slices))
          tilings.push_back(tiling);
      }
    }
  }
  return tilings;
}

/// Of tiles, that are worked on at a time. Every block has the same number to do, or one less.
int64_t rows_at_once(const Tiling& tiling, const Division& division) {
  if (!tiling.persists) return division.row_tiles;
  const int64_t blocks = int64_t{device().processors} * tiling.kernel->blocks_per_processor(division.shared_bytes);
  const int64_t rounds = ceil_div(division.row_tiles, std::max<int64_t>(blocks / division.column_tiles, 1));
  return ceil_div(division.row_tiles, rounds);
}

Routine build(Context& context, const Convolution& convolution, TileOperands& operands, const Tiling& tiling) {
  const auto& [input, weights, output, window, groups, transposed, epilogue] = convolution;
  const Division division(convolution, operands.arguments(), tiling);
  const int64_t rows = rows_at_once(tiling, division);

  Routine routine;
  TileArguments arguments = operands.bind(context, routine);
  arguments.split_bits = std::countr_zero(static_cast<uint32_t>(tiling.splits));
  arguments.keeps_weights = tiling.keeps_weights;
  arguments.column_tiles = Divisor(division.column_tiles);
  arguments.pixel_step = static_cast<uint32_t>(rows * tiling.kernel->rows);
  arguments.weights_offset = static_cast<uint32_t>(division.weights_offset);
  arguments.bias_offset = static_cast<uint32_t>(division.bias_offset);
  const int width = common_width(finished_views(epilogue, output), kMaxPackWidth);
  arguments.destination = destination_of(context, routine, epilogue, output, width);
  arguments.finishes_in_registers = division.finishes_in_registers;

  const auto blocks = static_cast<uint32_t>(rows * division.column_tiles);
  routine.launches.emplace_back([arguments, tiling, blocks, bytes = division.shared_bytes](Queue& queue) {
    TileArguments placed = arguments;
    if (placed.input == nullptr) placed.input = queue.workspace().data();
    bind_kernel(tiling.kernel->launch, placed, blocks, tiling.splits, bytes)(queue);
  });
  return routine;
}

}  // namespace

bool fits_tiles(const Context& context, const Convolution& convolution) {
  return device().has_warp_tiles() && convolution.is_common() && convolution.groups == 1 &&
         context.is_constant(convolution.weights) &&
         (convolution.input.quantization || context.working_type() == DataType::Float16);
}

Candidates tile_candidates(Context& context, const Convolution& convolution) {
  const auto operands = std::make_shared<TileOperands>(convolution);
  Candidates candidates;
  for (const Tiling& tiling : tilings_of(convolution, *operands))
    candidates.push_back({tiling.name(), [=, &context] { return build(context, convolution, *operands, tiling); }});
  return candidates;
}

}  // namespace tandem::cuda
