#pragma once

#include <algorithm>
#include <bit>

#include "backends/rank_key.h"

// What the host must know of a block that selects and sorts keys.
namespace tandem::cuda {

inline constexpr uint32_t kMostSelectingThreads = 1024;

/// The keys that are sorted in shared memory. More need room in the device's.
inline constexpr uint32_t kSharedKeys = 2048;

/// Whole warps, with a few keys for each thread.
inline uint32_t selecting_threads(uint32_t keys) {
  return std::clamp(std::bit_ceil(keys / 4), 32U, kMostSelectingThreads);
}

}  // namespace tandem::cuda
