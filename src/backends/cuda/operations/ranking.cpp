#include "backends/cuda/kernels/ranking.h"

#include <cmath>

#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/lowering.h"
#include "backends/cuda/operations/scratch.h"

namespace tandem::cuda {
namespace {

/// As many as make a part and the final about equally long. No part is shorter than `wanted`.
uint32_t parts_for(uint32_t rows, uint32_t length, uint32_t wanted) {
  constexpr uint32_t kShortestPart = 4096;
  constexpr uint32_t kBlocksToFillDevice = 256;
  const auto balanced = static_cast<uint32_t>(std::sqrt(length / wanted));
  const uint32_t parts = std::min({balanced, length / kShortestPart, kBlocksToFillDevice / rows});
  // Fewer would not repay the launch.
  return parts < 4 ? 1 : parts;
}

}  // namespace

Routine lower(Context& context, const Ranking& ranking) {
  std::array rows{ranking.input, ranking.values};
  for (View& view : rows) view.shape.back() = 1;
  coalesce(rows);

  RankingArguments arguments{.input = operand_of(ranking.input, context.address(ranking.input)),
                             .values = operand_of(ranking.values, context.address(ranking.values)),
                             .positions = static_cast<int64_t*>(context.address(ranking.positions)),
                             .rows = walk_over<2>(rows),
                             .length = static_cast<uint32_t>(ranking.input.shape.back()),
                             .wanted = static_cast<uint32_t>(ranking.values.shape.back()),
                             .largest = ranking.largest};
  arguments.parts = parts_for(arguments.rows.count, arguments.length, arguments.wanted);

  Routine routine;
  if (arguments.wanted > kSharedKeys)
    arguments.spill = allocate_scratch<RankKey>(context, routine, ranking.values.size());
  if (arguments.parts > 1) {
    arguments.finalists = allocate_scratch<RankKey>(context, routine, ranking.values.size() * arguments.parts);
    routine.launches.push_back(bind_kernel(launch_finalists, arguments));
  }
  routine.launches.push_back(bind_kernel(launch_ranking, arguments));
  return routine;
}

}  // namespace tandem::cuda
