#include <cuda_fp16.h>

#include <type_traits>

#include "backends/cuda/kernels/indexing.cuh"
#include "backends/cuda/kernels/ranking.h"
#include "backends/cuda/kernels/selection.cuh"

namespace tandem::cuda {
namespace {

template <class T>
class Row {
 public:
  __device__ Row(const RankingArguments& arguments, uint32_t row)
      : elements_(static_cast<const T*>(arguments.input.data) + locate(arguments.rows, row)[0]),
        step_(arguments.input.step),
        flip_(arguments.largest ? 0 : ~0U) {}

  __device__ T element(uint32_t position) const { return elements_[ptrdiff_t{position} * step_]; }

  __device__ RankKey key(uint32_t position) const {
    using Number = std::conditional_t<std::is_integral_v<T>, int32_t, float>;
    return rank_key(merit_of(static_cast<Number>(element(position))) ^ flip_, position);
  }

 private:
  const T* elements_;
  int step_;
  uint32_t flip_;
};

template <class T>
__global__ void __launch_bounds__(kMostSelectingThreads)
    find_finalists(const __grid_constant__ RankingArguments arguments) {
  await_inputs();
  const Row<T> row(arguments, blockIdx.x / arguments.parts);
  const uint64_t part = blockIdx.x % arguments.parts;
  const auto first = static_cast<uint32_t>(part * arguments.length / arguments.parts);
  const auto end = static_cast<uint32_t>((part + 1) * arguments.length / arguments.parts);
  choose_largest(
      end - first, arguments.wanted, [&](uint32_t i) { return row.key(first + i); },
      arguments.finalists + size_t{blockIdx.x} * arguments.wanted);
}

template <class T>
__global__ void __launch_bounds__(kMostSelectingThreads) rank_rows(const __grid_constant__ RankingArguments arguments) {
  await_inputs();
  const Row<T> row(arguments, blockIdx.x);
  const uint32_t count = arguments.parts > 1 ? arguments.parts * arguments.wanted : arguments.length;
  const auto key_at = [&](uint32_t i) {
    return arguments.parts > 1 ? arguments.finalists[blockIdx.x * count + i] : row.key(i);
  };
  const RankKey* best =
      sort_largest(count, arguments.wanted, key_at,
                   arguments.spill ? arguments.spill + size_t{blockIdx.x} * arguments.wanted : nullptr);

  const int start = locate(arguments.rows, blockIdx.x)[1];
  for (uint32_t i = threadIdx.x; i < arguments.wanted; i += blockDim.x) {
    const int target = start + static_cast<int>(i) * arguments.values.step;
    static_cast<T*>(arguments.values.data)[target] = row.element(position_of(best[i]));
    arguments.positions[target] = position_of(best[i]);
  }
}

/// Calls `visit.operator()<T>()`.
template <class Visit>
void with_ranked_type(DataType type, const Visit& visit) {
  switch (type) {
    case DataType::Float16: return visit.template operator()<half>();
    case DataType::Int32: return visit.template operator()<int32_t>();
    default: return visit.template operator()<float>();
  }
}

}  // namespace

void launch_finalists(const RankingArguments& arguments, cudaStream_t stream) {
  const Grid grid{arguments.rows.count * arguments.parts, selecting_threads(arguments.length / arguments.parts)};
  with_ranked_type(arguments.input.type, [&]<class T> { launch(find_finalists<T>, grid, stream, arguments); });
}

void launch_ranking(const RankingArguments& arguments, cudaStream_t stream) {
  const uint32_t count = arguments.parts > 1 ? arguments.parts * arguments.wanted : arguments.length;
  const Grid grid{arguments.rows.count, selecting_threads(count)};
  with_ranked_type(arguments.input.type, [&]<class T> { launch(rank_rows<T>, grid, stream, arguments); });
}

}  // namespace tandem::cuda
