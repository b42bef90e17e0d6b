#pragma once

#include "graph/graph.h"

// What an op does to the range of the values that pass through it.
namespace tandem::quant {

/// Whether all that the node writes lies within the range of what it reads: a move, a pool, an interpolation.
bool keeps_range(const Node& node);

/// For a sigmoid and its like, how far from 0 its input must be for its result to stay within half a step of its limit.
/// For Swish and HardSwish that holds below 0.
std::optional<float> reach_of(const Node& node);

/// That of the gate, if the node multiplies this input by a gate of the same, as in SiLU.
std::optional<float> reach_of_gate(const Graph& graph, const Uses& uses, const Node& node, size_t input);

/// Whether only a node that is flat on both sides reads the tensor, so that an overflow there changes nothing.
bool may_overflow(const Graph& graph, const Uses& uses, const std::string& name);

}  // namespace tandem::quant
