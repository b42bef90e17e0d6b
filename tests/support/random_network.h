#pragma once

#include "graph/graph.h"

namespace tandem::testing {

enum class Int8Form : uint8_t { None, Scales, QdqNodes };

/// A few blocks of the kinds that vision models have, wide enough to fill several tiles of a matrix product.
/// Weights and scales are small multiples of powers of two, so in INT8 every sum is exact in any order.
/// The input has sides of 5 to 18 pixels, times `zoom`.
Graph random_network(unsigned seed, Int8Form form, int64_t zoom = 1);

}  // namespace tandem::testing
