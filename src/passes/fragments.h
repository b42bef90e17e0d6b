#pragma once

#include <functional>
#include <span>

#include "graph/graph.h"

// A fragment is a piece of a model held as a graph of its own, whose inputs have the names of the model's values.
namespace tandem {

/// The nodes at these indices, which ascend. Its outputs are what other nodes read and what the graph gives out.
Graph extract_fragment(const Graph& graph, const Uses& uses, std::span<const size_t> members);

/// Adds a fragment's values to the host, and returns its nodes in the host's names, for the caller to insert.
/// The fragment's outputs become the host's values `results`, in their order.
std::vector<Node> splice_fragment(Graph& host, Graph fragment, std::span<const std::string> results);

/// Groups the chosen nodes by the values that `links` them. The groups and their members are in running order.
std::vector<std::vector<size_t>> connected_groups(const Graph& graph, const std::vector<bool>& chosen,
                                                  const std::function<bool(const std::string&)>& links);

enum class Direction : uint8_t { Upstream, Downstream };

/// The marked nodes, and all that they depend on or that depends on them.
std::vector<bool> spread(const Graph& graph, const Uses& uses, std::vector<bool> marked, Direction direction);

}  // namespace tandem
