#pragma once

#include <unordered_set>

#include "graph/graph.h"

namespace tandem::layout {

using Names = std::unordered_set<std::string>;

// The rewrites that `on_images` stands for.
inline constexpr std::string_view kChannelsFirst = "channels-first";
inline constexpr std::string_view kRankFour = "rank-4";
inline constexpr std::string_view kDenseAsConvolution = "dense-as-convolution";

/// Which of those it is for this node.
std::string_view rewrite_for(const Graph& graph, const Node& node);

/// Whether the node is a Reshape, a Transpose or the like.
bool is_shuffle(const Node& node);

/// Whether the node turns NHWC into NCHW, or the reverse. With one channel, exporters write that as a reshape.
bool moves_channels_first(const Graph& graph, const Node& node);
bool moves_channels_last(const Graph& graph, const Node& node);

/// The values that are NHWC images, by the transposes next to them.
Names channels_last_values(const Graph& graph);

/// The groups of `eligible` nodes that hand each other tensors that are no NCHW images.
std::vector<std::vector<size_t>> foreign_regions(const Graph& graph, const Names& channels_last,
                                                 const std::vector<bool>& eligible);

/// The same function, with every node that can working on NCHW images, and reshapes and transposes only where a value
/// enters, leaves or meets another node. `to_be_transposed` are inputs that the caller will make NCHW itself.
Graph on_images(const Graph& region, const Names& channels_last, const Names& to_be_transposed);

}  // namespace tandem::layout
