#pragma once

#include "graph/op.h"

namespace tandem {

/// Gives dynamic inputs the shapes that the user asks for. Values that share a symbol with a bound one follow it.
/// Throws if a name is no input or a shape contradicts the model. Call `infer` afterwards.
void bind_shapes(Graph& graph, const InputShapes& shapes);

/// What ends the message of any InvalidInput from `infer`.
inline constexpr std::string_view kInferenceAdvice = ". Check the input shapes, or export the model again.";

/// Works out every value's type and shape, and its elements where they do not depend on the input.
/// No node is added or removed. The outputs of a node that cannot run keep what the model declared for them.
void infer(Graph& graph);

/// A copy with those shapes bound, inferred.
Graph with_shapes(Graph graph, const InputShapes& shapes);

/// Gives the outputs the dimensions that `declared`, the graph before inference, has where inference found none.
/// That is for a file to be written: they may be stale, so nothing of ours relies on them.
void restore_declared_outputs(Graph& graph, const Graph& declared);

/// As `find_op`, and also for the opaque nodes that can run: those of graph/ops/detection.h.
const OpDefinition* find_runnable_op(const Node& node);

/// What the op's definition says of the node's outputs, checked against the limits. The op must be defined.
std::vector<Value> infer_outputs(const Call& call);

}  // namespace tandem
