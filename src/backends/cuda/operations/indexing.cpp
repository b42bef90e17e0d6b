#include "graph/ops/indexing.h"

#include <algorithm>

#include "backends/cuda/kernels/gather_scatter.h"
#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/lowering.h"
#include "backends/cuda/operations/scratch.h"

namespace tandem::cuda {
namespace {

/// Kernels write a bad index straight to the host, so good ones cost no copy and no wait.
int64_t* watch_indices(Context& context, Routine& routine, const Indexing& indexing) {
  const size_t axes = indexing.tuple_length();
  auto* bad = reinterpret_cast<int64_t*>(routine.memory.emplace_back(allocate_pinned(axes * sizeof(int64_t))).get());
  std::fill_n(bad, axes, 0);
  routine.review = [=, lengths = indexing.table.shape, subject = indexing.subject, failure = &context.host_failure] {
    for (size_t axis = 0; axis < axes; ++axis) {
      const int64_t index = std::exchange(bad[axis], 0);
      try {
        if (index != 0 && !*failure) concerning(subject, [&] { resolve_index(index, lengths[axis]); });
      } catch (const InvalidInput&) {
        *failure = std::current_exception();
      }
    }
  };
  return bad;
}

/// From the first element to the last.
int64_t extent_of(const View& view) {
  int64_t extent = 1;
  for (size_t axis = 0; axis < view.rank(); ++axis) extent += (view.shape[axis] - 1) * view.strides[axis];
  return extent;
}

}  // namespace

Routine lower(Context& context, const Indexing& indexing) {
  Routine routine;
  IndexingArguments arguments{.picks = context.address(indexing.picks),
                              .table = context.address(indexing.table),
                              .indices = static_cast<const int64_t*>(context.address(indexing.indices)),
                              .element_bytes = static_cast<int>(size_of(indexing.picks.type)),
                              .walk = walk_over<3>(indexing.walked_views()),
                              .tuple_length = static_cast<int>(indexing.tuple_length()),
                              .bad_indices = watch_indices(context, routine, indexing)};
  for (size_t axis = 0; axis < indexing.tuple_length(); ++axis)
    arguments.indexed.at(axis) = {static_cast<int>(indexing.table.shape[axis]),
                                  static_cast<int>(indexing.table.strides[axis])};
  if (!indexing.scatter) {
    routine.launches = {bind_kernel(launch_gather, arguments)};
    return routine;
  }

  arguments.join = *indexing.scatter;
  arguments.claims = allocate_scratch<uint32_t>(context, routine, extent_of(indexing.table));
  if (arguments.join != ScalarOp::Identity)
    arguments.earlier_claims = allocate_scratch<uint32_t>(context, routine, indexing.picks.size());
  routine.launches = {bind_kernel(launch_claims, arguments), bind_kernel(launch_scatter, arguments)};
  return routine;
}

}  // namespace tandem::cuda
