#pragma once

#include <array>

#include "graph/graph.h"

namespace tandem::testing {

/// One op behind random views. All numbers are ones that a half holds exactly, so that no choice depends on the
/// precision, and they have many ties.
struct RandomOp {
  Graph graph;
  std::array<std::vector<Tensor>, 2> inputs;  ///< For two runs.
};

/// The ops that pick elements by their data.
RandomOp random_selection(unsigned seed);

/// The ops that `random_graph` leaves out, many because a rounding error before them could change their result wholly.
RandomOp random_arithmetic(unsigned seed);

}  // namespace tandem::testing
