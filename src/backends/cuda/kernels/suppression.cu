#include "backends/cuda/kernels/indexing.cuh"
#include "backends/cuda/kernels/packs.cuh"
#include "backends/cuda/kernels/selection.cuh"
#include "backends/cuda/kernels/suppression.h"

namespace tandem::cuda {
namespace {

struct SortedKeys {
  const RankKey* keys;
  uint32_t count;
};

__device__ void put(const KeyBins& bins, uint32_t bin, RankKey key) {
  bins.keys[bin * bins.capacity + atomicAdd(&bins.sizes[bin], 1U)] = key;
}

/// From this block's bin.
__device__ SortedKeys take_best(const KeyBins& bins) {
  const uint32_t size = bins.sizes[blockIdx.x];
  const uint32_t wanted = size < bins.most_taken ? size : bins.most_taken;
  const RankKey* keys = bins.keys + size_t{blockIdx.x} * bins.capacity;
  const RankKey* best = sort_largest(
      size, wanted, [&](uint32_t i) { return keys[i]; },
      bins.spill ? bins.spill + size_t{blockIdx.x} * bins.most_taken : nullptr);
  // Sorting has a barrier, so every thread has read the size.
  if (threadIdx.x == 0) bins.sizes[blockIdx.x] = 0;
  return {best, wanted};
}

__global__ void admit(const __grid_constant__ SuppressionArguments arguments) {
  await_inputs();
  if (thread_index() >= arguments.admission.count) return;
  const auto [source, position, label, contest] = locate(arguments.admission, thread_index());
  const float score = load<1>(arguments.scores, source)[0];
  if (arguments.rule.admits(score, label)) put(arguments.admitted, contest, rank_key(merit_of(score), position));
}

__device__ Candidate candidate_of(const SuppressionArguments& arguments, RankKey key) {
  const auto [source, image, label, number] = locate(arguments.places, position_of(key));
  Corners corners;
  for (int i = 0; i < 4; ++i) corners[i] = load<1>(arguments.boxes, source + i * arguments.boxes.step)[0];
  return Candidate::of(corners, label);
}

__device__ Candidate from_lane(const Candidate& candidate, uint32_t lane) {
  const auto fetch = [&](auto value) { return __shfl_sync(kAllLanes, value, static_cast<int>(lane)); };
  return {{fetch(candidate.low[0]), fetch(candidate.low[1])},
          {fetch(candidate.high[0]), fetch(candidate.high[1])},
          fetch(static_cast<int>(candidate.label))};
}

/// A warp settles its candidates among themselves, from the first lane on. Returns the new number of kept boxes.
__device__ uint32_t settle(const SuppressionArguments& arguments, RankKey key, const Candidate& mine, bool alive,
                           uint32_t kept) {
  constexpr uint32_t kNone = ~0U;
  uint32_t slot = kNone;
  for (; kept < arguments.most_kept; ++kept) {
    const uint32_t living = __ballot_sync(kAllLanes, static_cast<int>(alive));
    if (living == 0) break;
    const uint32_t best = __ffs(static_cast<int>(living)) - 1;
    const Candidate winner = from_lane(mine, best);
    if (threadIdx.x % kWarpLanes == best) slot = blockIdx.x * arguments.most_kept + kept;
    alive = alive && slot == kNone && !arguments.rule.suppresses(winner, mine);
  }
  if (slot != kNone) {
    arguments.kept[slot] = mine;
    put(arguments.winners, blockIdx.x / (arguments.contests / arguments.lists),
        arguments.rule.lists_by_score ? key : rank_key(~slot, position_of(key)));
  }
  return kept;
}

/// Each thread holds a candidate. The warps take turns, and the waiting ones test theirs against what has been kept.
__global__ void __launch_bounds__(kMostSelectingThreads)
    hold_contest(const __grid_constant__ SuppressionArguments arguments) {
  await_inputs();
  __shared__ uint32_t kept_so_far;
  const auto [keys, count] = take_best(arguments.admitted);
  const Candidate* kept_boxes = arguments.kept + size_t{blockIdx.x} * arguments.most_kept;
  const uint32_t warp_start = threadIdx.x / kWarpLanes * kWarpLanes;

  uint32_t kept = 0;
  for (uint32_t first = 0; first < count && kept < arguments.most_kept; first += blockDim.x) {
    bool alive = first + threadIdx.x < count;
    const RankKey key = keys[alive ? first + threadIdx.x : 0];
    const Candidate mine = candidate_of(arguments, key);
    uint32_t tested = 0;
    for (uint32_t turn = 0; turn < blockDim.x && first + turn < count && kept < arguments.most_kept;
         turn += kWarpLanes) {
      for (; warp_start >= turn && alive && tested < kept; ++tested)
        alive = !arguments.rule.suppresses(kept_boxes[tested], mine);
      if (warp_start == turn) {
        kept = settle(arguments, key, mine, alive, kept);
        if (threadIdx.x == turn) kept_so_far = kept;
      }
      __syncthreads();
      kept = kept_so_far;
      __syncthreads();
    }
  }
}

__global__ void __launch_bounds__(kMostSelectingThreads)
    list_winners(const __grid_constant__ SuppressionArguments arguments) {
  await_inputs();
  const auto [keys, count] = take_best(arguments.winners);
  if (threadIdx.x == 0) arguments.counts[blockIdx.x] = count;
  for (uint32_t slot = threadIdx.x; slot < arguments.slots; slot += blockDim.x) {
    const std::array<int, 4> place = locate(arguments.places, slot < count ? position_of(keys[slot]) : 0);
    for (int i = 0; i < 3; ++i) arguments.picks[3 * (blockIdx.x * arguments.slots + slot) + i] = place[1 + i];
  }
}

}  // namespace

void launch_admission(const SuppressionArguments& arguments, cudaStream_t stream) {
  launch_threads(admit, arguments.admission.count, arguments, stream);
}

void launch_contests(const SuppressionArguments& arguments, cudaStream_t stream) {
  launch(hold_contest, {arguments.contests, selecting_threads(arguments.admitted.capacity)}, stream, arguments);
}

void launch_listing(const SuppressionArguments& arguments, cudaStream_t stream) {
  launch(list_winners, {arguments.lists, selecting_threads(std::max(arguments.winners.capacity, arguments.slots))},
         stream, arguments);
}

}  // namespace tandem::cuda
