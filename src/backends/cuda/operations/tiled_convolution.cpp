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
  int64_t tiles;
  int splits;  ///< Of the depth.
  int stages;

  int slices_per_block(int slices) const { return static_cast<int>(ceil_div(slices, splits)); }
  std::string name() const {
    return fmt::format("{} {}x{}, {} splits, {} stages", kernel->family, kernel->rows, kernel->columns, splits, stages);
  }
};

std::optional<std::pair<float, float>> bounds_of(ScalarFunction activation) {
  switch (activation.op) {
    case ScalarOp::Identity: return std::pair(-INFINITY, INFINITY);
    case ScalarOp::Relu: return std::pair(0.0F, INFINITY);
    case ScalarOp::Clip: return std::pair(std::min(activation.alpha, activation.beta), activation.beta);
    default: return std::nullopt;
  }
}

bool finishes_in_registers(const Convolution& convolution, const Tiling& tiling) {
  const auto fits = [&](const View& pixels) {
    return pixels.type == tiling.kernel->type && packs_by(pixels, tiling.kernel->run) &&
           pixels.strides[0] == pixels.shape[1] * pixels.strides[1];
  };
  return tiling.splits == 1 && bounds_of(convolution.epilogue.activation) &&
         std::ranges::all_of(finished_views(convolution.epilogue, convolution.output), fits);
}

size_t shared_bytes(const Convolution& convolution, const Tiling& tiling, int slices) {
  const auto rows = static_cast<size_t>(tiling.kernel->rows);
  const size_t factors =
      std::min(tiling.stages, tiling.slices_per_block(slices)) * (rows + tiling.kernel->columns) * kSliceBytes;
  const size_t sums = rows * (tiling.kernel->columns + kSumsPadding) * sizeof(float);
  return finishes_in_registers(convolution, tiling) ? factors : std::max(factors, sums);
}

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

std::vector<Tiling> tilings_of(const Convolution& convolution, const TileOperands& operands) {
  const int slices = operands.arguments().slices;
  const int64_t channels = convolution.output.shape[1];
  std::vector<Tiling> tilings;
  for (const TileKernel* kernel : kernels_for(operands.type(), channels)) {
    const int64_t tiles = ceil_div(operands.arguments().pixels, kernel->rows) * ceil_div(channels, kernel->columns);
    for (const int splits : {1, 2, 4, 8}) {
      // Splitting is for processors that would be idle.
      if (splits > 1 &&
          (!device().has_clusters() || splits > slices || tiles * splits > int64_t{3} * device().processors))
        break;
      Tiling tiling{kernel, tiles, splits, 0};
      for (const int stages : {2, 3, 4, 6, kMaxStages}) {
        const int useful = std::min(stages, tiling.slices_per_block(slices) + 1);
        if (std::exchange(tiling.stages, useful) == useful) break;
        if (shared_bytes(convolution, tiling, slices) <= device().shared_bytes_per_block) tilings.push_back(tiling);
      }
    }
  }
  return tilings;
}

Routine build(Context& context, const Convolution& convolution, TileOperands& operands, const Tiling& tiling) {
  const auto& [input, weights, output, window, groups, transposed, epilogue] = convolution;
  Routine routine;
  TileArguments arguments = operands.bind(context, routine);
  arguments.slices_per_block = tiling.slices_per_block(arguments.slices);
  arguments.stages = tiling.stages;
  arguments.column_tiles = Divisor(ceil_div(output.shape[1], tiling.kernel->columns));
  const int width = common_width(finished_views(epilogue, output), kMaxPackWidth);
  arguments.destination = destination_of(context, routine, epilogue, output, width);
  arguments.finishes_in_registers = finishes_in_registers(convolution, tiling);
  std::tie(arguments.low, arguments.high) = bounds_of(epilogue.activation).value_or(std::pair(0.0F, 0.0F));
  if (getenv("TANDEM_CA") && arguments.reads == TileArguments::Reads::Packs && element_count(window.kernel) > 1)
    arguments.reads = TileArguments::Reads::CachedPacks;

  const size_t bytes = shared_bytes(convolution, tiling, arguments.slices);
  routine.launches.emplace_back([=](Queue& queue) {
    TileArguments placed = arguments;
    if (placed.input == nullptr) placed.input = queue.workspace().data();
    bind_kernel(tiling.kernel->launch, placed, static_cast<uint32_t>(tiling.tiles), tiling.splits, bytes)(queue);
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
