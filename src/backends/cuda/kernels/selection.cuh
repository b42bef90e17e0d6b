#pragma once

#include "backends/cuda/kernels/launch.cuh"
#include "backends/cuda/kernels/selection.h"

// A block finds the largest of some distinct keys. All its threads make each call, with the same arguments.
namespace tandem::cuda {

inline constexpr uint32_t kWarpLanes = 32;
inline constexpr uint32_t kAllLanes = 0xffffffff;
inline constexpr uint32_t kDigits = 256;

/// The digit at which the wanted keys end, with the number of keys above it and with it.
struct Boundary {
  uint32_t digit;
  uint32_t above;
  uint32_t at;
};

/// For one warp: each lane takes a few digits, from the top down.
__device__ inline void find_boundary(const uint32_t* histogram, uint32_t wanted, Boundary& boundary) {
  constexpr uint32_t kShare = kDigits / kWarpLanes;
  const uint32_t top = kDigits - 1 - threadIdx.x * kShare;
  uint32_t own = 0;
  for (uint32_t i = 0; i < kShare; ++i) own += histogram[top - i];
  uint32_t through = own;
  for (uint32_t distance = 1; distance < kWarpLanes; distance *= 2) {
    const uint32_t earlier = __shfl_up_sync(kAllLanes, through, distance);
    if (threadIdx.x >= distance) through += earlier;
  }
  uint32_t above = through - own;
  for (uint32_t i = 0; i < kShare; ++i) {
    const uint32_t at = histogram[top - i];
    if (above < wanted && wanted <= above + at) boundary = {top - i, above, at};
    above += at;
  }
}

/// A key that exactly `wanted` of the keys reach, found a byte at a time (radix select).
template <class KeyAt>
__device__ RankKey find_bar(uint32_t count, uint32_t wanted, const KeyAt& key_at) {
  __shared__ uint32_t histogram[kDigits];
  __shared__ Boundary boundary;
  RankKey bar = 0;
  // `undecided` keys start as the bar does, and `wanted` of those are still to be taken.
  uint32_t undecided = count;
  for (int shift = 56; undecided > wanted && shift >= 0; shift -= 8) {
    for (uint32_t i = threadIdx.x; i < kDigits; i += blockDim.x) histogram[i] = 0;
    __syncthreads();
    // Scores share their first digits, so a thread adds a streak of one digit at once.
    uint32_t digit = 0;
    uint32_t streak = 0;
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) {
      const RankKey rest = (key_at(i) ^ bar) >> shift;
      if (rest >= kDigits) continue;
      if (rest != digit && streak > 0) atomicAdd(&histogram[digit], streak);
      streak = rest == digit ? streak + 1 : 1;
      digit = static_cast<uint32_t>(rest);
    }
    if (streak > 0) atomicAdd(&histogram[digit], streak);
    __syncthreads();
    if (threadIdx.x < kWarpLanes) find_boundary(histogram, wanted, boundary);
    __syncthreads();
    bar |= RankKey{boundary.digit} << shift;
    wanted -= boundary.above;
    undecided = boundary.at;
  }
  return bar;
}

/// Writes the `wanted` largest of `key_at(0)` to `key_at(count - 1)`, in no order. At least one is wanted, if any is
/// there.
template <class KeyAt>
__device__ void choose_largest(uint32_t count, uint32_t wanted, const KeyAt& key_at, RankKey* chosen) {
  __shared__ uint32_t filled;
  if (threadIdx.x == 0) filled = 0;
  const RankKey bar = find_bar(count, wanted, key_at);
  __syncthreads();
#pragma unroll 4
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) {
    const RankKey key = key_at(i);
    if (key >= bar) chosen[atomicAdd(&filled, 1U)] = key;
  }
  __syncthreads();
}

/// A bitonic network in which every comparison points the same way, so that any count will do.
__device__ inline void sort_descending(RankKey* keys, uint32_t count) {
  for (uint32_t sorted = 1; sorted < count; sorted *= 2) {
    for (uint32_t gap = sorted; gap > 0; gap /= 2) {
      for (uint32_t pair = threadIdx.x;; pair += blockDim.x) {
        const uint32_t first = 2 * pair - (pair & (gap - 1));
        if (first >= count) break;
        const uint32_t second = gap == sorted ? first ^ (2 * sorted - 1) : first + gap;
        if (second >= count) continue;
        const RankKey a = keys[first];
        const RankKey b = keys[second];
        if (a < b) {
          keys[first] = b;
          keys[second] = a;
        }
      }
      __syncthreads();
    }
  }
}

/// The `wanted` largest, in order. They lie in `spill` if they are more than kSharedKeys.
template <class KeyAt>
__device__ const RankKey* sort_largest(uint32_t count, uint32_t wanted, const KeyAt& key_at, RankKey* spill) {
  __shared__ RankKey near[kSharedKeys];
  RankKey* keys = wanted <= kSharedKeys ? near : spill;
  choose_largest(count, wanted, key_at, keys);
  sort_descending(keys, wanted);
  return keys;
}

}  // namespace tandem::cuda
