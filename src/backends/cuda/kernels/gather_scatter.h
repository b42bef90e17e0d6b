#pragma once

#include <driver_types.h>

#include "backends/cuda/kernels/indexing.h"
#include "graph/ops/scalar.h"

namespace tandem::cuda {

/// A thread works on each pick.
struct IndexingArguments {
  struct Axis {
    int length = 1;
    int stride = 0;
  };

  void* picks = nullptr;
  void* table = nullptr;
  const int64_t* indices = nullptr;
  int element_bytes = 0;
  Walk<3> walk;  ///< The picks, the table and the indices.
  int tuple_length = 0;
  std::array<Axis, limits::kRank> indexed{};
  /// On the host, one for each indexed axis. It gets an index that is out of range, which 0 never is.
  int64_t* bad_indices = nullptr;

  // Only for a scatter. They hold a pick's number along the walk, counted from 1.
  ScalarOp join = ScalarOp::Identity;
  uint32_t* claims = nullptr;          ///< For each element of the table. Zeros between runs.
  uint32_t* earlier_claims = nullptr;  ///< For each pick, if they are joined.
};

void launch_gather(const IndexingArguments& arguments, cudaStream_t stream);
/// Picks may share a place, so a scatter first settles which thread writes each.
void launch_claims(const IndexingArguments& arguments, cudaStream_t stream);
void launch_scatter(const IndexingArguments& arguments, cudaStream_t stream);

}  // namespace tandem::cuda
