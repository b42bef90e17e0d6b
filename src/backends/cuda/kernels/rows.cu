#include "backends/cuda/kernels/indexing.cuh"
#include "backends/cuda/kernels/packs.cuh"
#include "backends/cuda/kernels/rows.h"

namespace tandem::cuda {
namespace {

__device__ constexpr float neutral_of(ScalarOp op) {
  switch (op) {
    case ScalarOp::Mul: return 1;
    case ScalarOp::Max: return -INFINITY;
    case ScalarOp::Min: return INFINITY;
    default: return 0;
  }
}

/// One thread's share of the work on a row.
class TeamMember {
 public:
  __device__ explicit TeamMember(const RowArguments& arguments)
      : arguments_(arguments),
        rank_(arguments.interleaved ? threadIdx.y : threadIdx.x),
        neighbour_(arguments.interleaved ? blockDim.x : 1) {
    const uint32_t row = blockIdx.x * arguments.teams_per_block + (arguments.interleaved ? threadIdx.x : threadIdx.y);
    // A team past the last row has nothing to do, but must still reach the block's barriers.
    length_ = row < arguments.rows.count ? arguments.within_row.count : 0;
    start_ = locate(arguments.rows, row < arguments.rows.count ? row : 0);
    await_inputs();
  }

  /// Combines `term(position)` over the row, and gives every member the result.
  template <class Value, class Term, class Combine>
  __device__ Value reduce(Value value, const Term& term, const Combine& combine) const {
#pragma unroll 4
    for (uint32_t position = rank_; position < length_; position += arguments_.team_size) {
      value = combine(value, term(position));
    }

    __shared__ std::array<Value, kMaxRowBlockThreads> partials;
    Value* mine = &partials[threadIdx.y * blockDim.x + threadIdx.x];
    *mine = value;
    __syncthreads();
    for (uint32_t distance = arguments_.team_size / 2; distance > 0; distance /= 2) {
      if (rank_ < distance) *mine = combine(*mine, mine[distance * neighbour_]);
      __syncthreads();
    }
    value = *(mine - rank_ * neighbour_);
    __syncthreads();
    return value;
  }

  template <ScalarOp kOp, class Term>
  __device__ float fold(const Term& term) const {
    return reduce(
        neutral_of(kOp), [&](uint32_t position) { return term(element(position)); },
        [](float a, float b) { return apply({kOp}, a, b); });
  }

  /// Writes `map(element)` for the whole row.
  template <class Map>
  __device__ void transform(const Map& map) const {
#pragma unroll 2
    for (uint32_t position = rank_; position < length_; position += arguments_.team_size) {
      store_packed<1>(arguments_.output, start_[1] + locate(arguments_.within_row, position)[1],
                      {map(element(position))});
    }
  }

  /// Whether this is the member that writes the row's one result.
  __device__ bool leads() const { return rank_ == 0 && length_ > 0; }
  __device__ int output_offset() const { return start_[1]; }
  __device__ int input_offset(uint32_t position) const {
    return start_[0] + locate(arguments_.within_row, position)[0];
  }
  __device__ float element(uint32_t position) const {
    return load_packed<1>(arguments_.input, input_offset(position))[0];
  }

 private:
  const RowArguments& arguments_;
  uint32_t rank_;
  size_t neighbour_;  ///< How far apart in the block a team's members are.
  uint32_t length_;
  std::array<int, 2> start_;
};

template <ScalarOp kOp>
__global__ void __launch_bounds__(kMaxRowBlockThreads)
    fold_rows(const __grid_constant__ RowArguments arguments, Fold fold) {
  const TeamMember member(arguments);
  const float result = fold.scale * member.fold<kOp>([&](float x) {
    if (fold.term == Fold::Term::Value) return x;
    return fold.term == Fold::Term::Square ? x * x : std::fabs(x);
  });
  if (member.leads())
    store_packed<1>(arguments.output, member.output_offset(), {fold.takes_root ? std::sqrt(result) : result});
}

__global__ void __launch_bounds__(kMaxRowBlockThreads)
    sum_packs(const __grid_constant__ RowArguments arguments, float scale) {
  using Sums = Floats<kRowsPerPack>;
  const TeamMember member(arguments);
  const auto pack = [&](uint32_t position) {
    return load_packed<kRowsPerPack>(arguments.input, member.input_offset(position));
  };
  Sums sums = member.reduce(Sums{}, pack, [](Sums a, const Sums& b) {
    for (int i = 0; i < kRowsPerPack; ++i) a[i] += b[i];
    return a;
  });
  for (float& sum : sums) sum *= scale;
  if (member.leads()) store_packed<kRowsPerPack>(arguments.output, member.output_offset(), sums);
}

__global__ void __launch_bounds__(kMaxRowBlockThreads)
    find_extreme(const __grid_constant__ RowArguments arguments, bool largest, bool last) {
  struct Entry {
    float value;
    int position;
  };
  const TeamMember member(arguments);
  const auto entry = [&](uint32_t position) {
    const float x = member.element(position);
    return Entry{largest ? x : -x, static_cast<int>(position)};
  };
  const auto better = [&](Entry a, Entry b) {
    const bool wins_tie = last ? b.position > a.position : b.position < a.position;
    return b.value > a.value || (b.value == a.value && wins_tie) ? b : a;
  };
  // The seed loses every tie, yet names an element if all are NaN.
  const Entry seed{-INFINITY, last ? 0 : static_cast<int>(arguments.within_row.count) - 1};
  const Entry best = member.reduce(seed, entry, better);
  if (member.leads()) static_cast<int64_t*>(arguments.output.data)[member.output_offset()] = best.position;
}

__global__ void __launch_bounds__(kMaxRowBlockThreads)
    softmax(const __grid_constant__ RowArguments arguments, bool logarithmic) {
  const TeamMember member(arguments);
  const float peak = member.fold<ScalarOp::Max>([](float x) { return x; });
  const float sum = member.fold<ScalarOp::Add>([&](float x) { return std::exp(x - peak); });
  const float log_sum = std::log(sum);
  const float scale = 1 / sum;
  member.transform([&](float x) { return logarithmic ? x - peak - log_sum : std::exp(x - peak) * scale; });
}

__global__ void __launch_bounds__(kMaxRowBlockThreads)
    standardize(const __grid_constant__ RowArguments arguments, float epsilon) {
  const TeamMember member(arguments);
  const auto length = static_cast<float>(arguments.within_row.count);
  // Two passes: the mean of squares less the squared mean cancels badly when the mean is large.
  const float mean = member.fold<ScalarOp::Add>([](float x) { return x; }) / length;
  const float variance = member.fold<ScalarOp::Add>([&](float x) { return (x - mean) * (x - mean); }) / length;
  const float scale = 1 / std::sqrt(variance + epsilon);
  member.transform([&](float x) { return (x - mean) * scale; });
}

template <class... Extras>
void launch_teams(void (*kernel)(RowArguments, Extras...), cudaStream_t stream, const RowArguments& arguments,
                  Extras... extras) {
  const uint32_t teams = arguments.teams_per_block;
  const uint32_t members = arguments.team_size;
  const dim3 block = arguments.interleaved ? dim3(teams, members) : dim3(members, teams);
  launch(kernel, {(arguments.rows.count + teams - 1) / teams, block}, stream, arguments, extras...);
}

}  // namespace

void launch_fold(const RowArguments& arguments, const Fold& fold, cudaStream_t stream) {
  switch (fold.op) {
    case ScalarOp::Mul: launch_teams(fold_rows<ScalarOp::Mul>, stream, arguments, fold); break;
    case ScalarOp::Max: launch_teams(fold_rows<ScalarOp::Max>, stream, arguments, fold); break;
    case ScalarOp::Min: launch_teams(fold_rows<ScalarOp::Min>, stream, arguments, fold); break;
    default: launch_teams(fold_rows<ScalarOp::Add>, stream, arguments, fold); break;
  }
}

void launch_sum_packs(const RowArguments& arguments, float scale, cudaStream_t stream) {
  launch_teams(sum_packs, stream, arguments, scale);
}

void launch_find_extreme(const RowArguments& arguments, bool largest, bool last, cudaStream_t stream) {
  launch_teams(find_extreme, stream, arguments, largest, last);
}

void launch_softmax(const RowArguments& arguments, bool logarithmic, cudaStream_t stream) {
  launch_teams(softmax, stream, arguments, logarithmic);
}

void launch_standardize(const RowArguments& arguments, float epsilon, cudaStream_t stream) {
  launch_teams(standardize, stream, arguments, epsilon);
}

}  // namespace tandem::cuda
