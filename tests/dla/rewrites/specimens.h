#pragma once

#include "graph/graph.h"

namespace tandem::testing {

/// A small graph whose last node, or the chain that ends in it, is of a kind that some rewrite is for. The seeds go
/// through the kinds in turn, with sizes on both sides of the DLA's limits.
Graph specimen(unsigned seed);

}  // namespace tandem::testing
