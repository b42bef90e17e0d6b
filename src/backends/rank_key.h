#pragma once

#include "graph/ops/rounding.h"

namespace tandem {

/// An element's merit above its position, so that comparing integers ranks elements and gives ties to the earlier.
using RankKey = uint64_t;

/// Numbers that are in the order of the values. NaN counts as infinity, and the two zeros are equal.
TANDEM_SCALAR uint32_t merit_of(float value) {
  const float ordinary = std::isnan(value) ? INFINITY : value + 0;
  uint32_t bits = 0;
  std::memcpy(&bits, &ordinary, sizeof bits);
  return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
}

TANDEM_SCALAR uint32_t merit_of(int32_t value) { return static_cast<uint32_t>(value) ^ 1U << 31; }

TANDEM_SCALAR RankKey rank_key(uint32_t merit, uint32_t position) { return RankKey{merit} << 32 | ~position; }

TANDEM_SCALAR uint32_t position_of(RankKey key) { return ~static_cast<uint32_t>(key); }

}  // namespace tandem
