#pragma once

#include "graph/op.h"

namespace tandem {

/// About how many multiply-accumulates the reference evaluator needs for a node whose first result has that shape.
/// 0 for an op that touches each element only a few times, since the limits on bytes bound that.
double folding_work(const Graph& graph, const Call& call, const Shape& result);

/// Whether the memory that is free allows for a result of this size.
bool has_room_to_fold(size_t bytes);

}  // namespace tandem
