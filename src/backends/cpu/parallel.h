#pragma once

#include <omp.h>

#include "graph/shape.h"

namespace tandem::cpu {

/// Whether touching this many elements repays waking the other threads.
inline bool repays_threads(int64_t elements) { return elements >= 1 << 13; }

/// Whether shares of this many tasks keep the threads about equally busy.
inline bool divides_evenly(int64_t tasks, int threads) { return round_up(tasks, threads) * 7 <= tasks * 8; }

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

}  // namespace tandem::cpu
