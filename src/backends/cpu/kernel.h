#pragma once

#include <omp.h>

#include <functional>

#include "backends/cpu/memory.h"
#include "graph/vectorized.h"

namespace tandem::cpu {

/// One step, bound to its memory.
using Kernel = std::function<void()>;

Kernel compile(const Convolution& op, Memory& memory);
Kernel compile(const Pooling& op, Memory& memory);
Kernel compile(const MatrixProduct& op, Memory& memory);
Kernel compile(const Pointwise& op, Memory& memory);
Kernel compile(const Reduction& op, Memory& memory);
Kernel compile(const Normalization& op, Memory& memory);
Kernel compile(const Resampling& op, Memory& memory);
Kernel compile(const GridSampling& op, Memory& memory);
Kernel compile(const Indexing& op, Memory& memory);
Kernel compile(const Ranking& op, Memory& memory);
Kernel compile(const Suppression& op, Memory& memory);

/// Whether touching this many elements repays waking the other threads.
inline bool repays_threads(int64_t elements) { return elements >= 1 << 13; }

/// Gives each thread an even share of the numbers below `count`, as `work(first, end, thread)`. Shares go by the
/// thread's number, so a thread mostly reads what it wrote in the step before.
template <class Work>
void parallel_shares(int64_t count, int64_t elements, const Work& work) {
  if (count == 1 || !repays_threads(elements)) {
    work(int64_t{0}, count, 0);
    return;
  }
#pragma omp parallel
  {
    const int thread = omp_get_thread_num();
    const int64_t first = count * thread / omp_get_num_threads();
    const int64_t end = count * (thread + 1) / omp_get_num_threads();
    if (first < end) work(first, end, thread);
  }
}

/// Calls `work(i)` for each i below `count`, on all threads if the `elements` touched repay that.
template <class Work>
void parallel_for(int64_t count, int64_t elements, const Work& work) {
  parallel_shares(count, elements, [&](int64_t first, int64_t end, int) {
    for (int64_t i = first; i < end; ++i) work(i);
  });
}

/// Where the element at a row-major `position` among the view's first `axes` axes lies, from the view's first element.
inline int64_t offset_at(const View& view, size_t axes, int64_t position) {
  int64_t offset = 0;
  for (size_t axis = axes; axis-- > 0 && position > 0; position /= view.shape[axis]) {
    offset += position % view.shape[axis] * view.strides[axis];
  }
  return offset;
}

/// The view's axes from `first` up to `end`, with the others held at 0.
inline View axes_of(const View& view, size_t first, size_t end) { return view.permuted(axes_between(first, end)); }

}  // namespace tandem::cpu
