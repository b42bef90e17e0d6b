#pragma once

#include <driver_types.h>

#include "backends/cuda/kernels/indexing.h"
#include "backends/cuda/kernels/selection.h"
#include "graph/ops/suppression.h"

namespace tandem::cuda {

/// Bins of one size that many threads fill with keys. The block that reads a bin empties it for the next run.
struct KeyBins {
  RankKey* keys = nullptr;
  uint32_t* sizes = nullptr;
  uint32_t capacity = 0;
  uint32_t most_taken = 0;   ///< The largest this many are read.
  RankKey* spill = nullptr;  ///< `most_taken` for each bin, if that is more than kSharedKeys.
};

/// A key's position counts through all the scores in row-major order.
struct SuppressionArguments {
  SuppressionRule rule;
  Operand scores;
  Operand boxes;  ///< The step is that between coordinates.
  /// In the order of the scores' memory: the score, its position, its class and its contest.
  Walk<4> admission;
  /// From a position to the box, and to its image, class and number.
  Walk<4> places;
  uint32_t contests = 0;
  uint32_t lists = 0;
  KeyBins admitted;  ///< One for each contest.
  uint32_t most_kept = 0;
  Candidate* kept = nullptr;  ///< `most_kept` for each contest.
  KeyBins winners;            ///< One for each list.
  uint32_t slots = 0;
  int64_t* picks = nullptr;
  int64_t* counts = nullptr;
};

// In this order: a thread for each score, a block for each contest, a block for each list.
void launch_admission(const SuppressionArguments& arguments, cudaStream_t stream);
void launch_contests(const SuppressionArguments& arguments, cudaStream_t stream);
void launch_listing(const SuppressionArguments& arguments, cudaStream_t stream);

}  // namespace tandem::cuda
