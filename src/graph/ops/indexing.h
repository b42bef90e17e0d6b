#pragma once

#include "graph/node.h"
#include "graph/ops/scalar.h"

namespace tandem {

/// Resolves an index that may count from the end of an axis. Throws if it is out of range.
int64_t resolve_index(int64_t index, int64_t length);

/// How a scatter's update joins what is there; Identity replaces it.
ScalarOp scatter_op(const Node& node);

}  // namespace tandem
