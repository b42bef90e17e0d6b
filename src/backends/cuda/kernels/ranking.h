#pragma once

#include <driver_types.h>

#include "backends/cuda/kernels/indexing.h"
#include "backends/cuda/kernels/selection.h"

namespace tandem::cuda {

/// A block works on each row. A long row is first cut into parts, each of which has a block that finds its finalists.
struct RankingArguments {
  Operand input;  ///< The steps are those along a row.
  Operand values;
  int64_t* positions = nullptr;
  Walk<2> rows;  ///< The input, and the two outputs.
  uint32_t length = 0;
  uint32_t wanted = 0;
  bool largest = true;
  uint32_t parts = 1;
  RankKey* finalists = nullptr;  ///< `wanted` for each part, if a row has several.
  RankKey* spill = nullptr;      ///< `wanted` for each row, if that is more than kSharedKeys.
};

void launch_finalists(const RankingArguments& arguments, cudaStream_t stream);
void launch_ranking(const RankingArguments& arguments, cudaStream_t stream);

}  // namespace tandem::cuda
