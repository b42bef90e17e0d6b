#pragma once

#include "graph/op.h"

namespace tandem {

/// The positions that a Slice takes along one axis.
struct AxisRange {
  int64_t start = 0;
  int64_t step = 1;
  int64_t count = 0;
};

/// One range for every axis of a Slice's input. Its bounds must be constant.
std::vector<AxisRange> slice_ranges(const Call& call);

/// For each output axis of a Transpose, the input axis that it is.
std::vector<size_t> transpose_permutation(const Call& call);

Tensor transposed_tensor(const Tensor& tensor, const std::vector<size_t>& permutation);

/// DepthToSpace and SpaceToDepth are a reshape to `split`, a transposition and a reshape to `result`.
struct BlockShuffle {
  Shape split;
  std::vector<size_t> permutation;
  Shape result;
};

BlockShuffle block_shuffle_of(const Call& call);

}  // namespace tandem
