#pragma once

#include "graph/graph.h"

namespace tandem::testing {

/// A model with the op in its plainest form, on a small image and between convolutions where it can be.
/// Throws for an op that needs more than images as its operands and is not provided for.
Graph specimen_of(const std::string& op);

}  // namespace tandem::testing
