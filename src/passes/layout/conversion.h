#pragma once

#include "graph/op.h"
#include "passes/layout/images.h"

// Each function computes one family of nodes on images, and is false for a node that it cannot.
namespace tandem::layout {

/// One node on its way to images.
struct Conversion {
  const Node& node;
  Call call;
  Sketch& sketch;
  Images& images;
};

bool convert_pointwise(Conversion& c);
bool convert_batch_norm(Conversion& c);
bool convert_dense(Conversion& c);
bool convert_window(Conversion& c);
bool convert_reduction(Conversion& c);
bool convert_along_axes(Conversion& c);

}  // namespace tandem::layout
