#pragma once

#include "dla/fitting/draft.h"

namespace tandem::dla {

/// The inputs and outputs that may change their form.
struct IoFreedom {
  Names reshapable;
  Names transposable;  ///< They are NHWC, and may become NCHW.
};

IoFreedom freedom_of(const Graph& graph, const Goal& goal);

/// Moves the reshapes and transposes at the graph's ends out of it, to the caller's side.
void shed_boundary_shuffles(Draft& draft, const IoFreedom& freedom, const Goal& goal);

/// Gives another part of a split model the forms that the body's inputs and outputs have taken, and the shuffles that
/// the body has shed for that. The part's control flow must not read them.
void follow_boundary(Graph& part, const Graph& body, const Names& transposed);

}  // namespace tandem::dla
