#pragma once

#include "dla/fitting/survey.h"

// Cutting the pre- and post-processing off a model.
namespace tandem::dla {

/// Which of the user's nodes go where.
struct Division {
  Names core;       ///< The convolutions and products that the body is built around.
  Names outskirts;  ///< What goes with the pre- or post-processing, and so needs no rewriting.
};

/// For the `source`, by how far it got in an attempt at rewriting all of it.
Division divide(const Graph& source, const Graph& attempt, const Survey& surveyed);

struct Parts {
  std::optional<Graph> before;
  Graph body;
  std::optional<Graph> after;
};

/// The body is the core, all between its nodes, and all next to that which the DLA takes.
Parts split(const Graph& graph, const Survey& surveyed, const Names& core, const Goal& goal);

}  // namespace tandem::dla
