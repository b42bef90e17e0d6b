#include "passes/layout/channels_first.h"

#include <algorithm>
#include <array>

#include "graph/ops/movement.h"
#include "graph/ops/reshaping.h"
#include "passes/fragments.h"
#include "passes/layout/conversion.h"

namespace tandem::layout {
namespace {

constexpr std::array kFamilies{convert_pointwise, convert_batch_norm, convert_dense,
                               convert_window,    convert_reduction,  convert_along_axes};

bool is_image(const Graph& graph, const std::string& name) {
  const std::optional<Shape>& shape = graph.value(name).shape;
  return shape && shape->size() == kImageRank;
}

/// Whether ONNX defines the node on NCHW images alone, which fixes the layout on both its sides.
bool is_anchor(const Graph& graph, const Node& node) {
  constexpr auto kOps = std::to_array<std::string_view>({"AveragePool", "BatchNormalization", "Conv", "ConvTranspose",
                                                         "DepthToSpace", "GlobalAveragePool", "GlobalMaxPool",
                                                         "InstanceNormalization", "LRN", "MaxPool", "SpaceToDepth"});
  return std::ranges::count(kOps, node.op) > 0 && node.has_input(0) && is_image(graph, node.inputs[0]);
}

bool permutes_image(const Graph& graph, const Node& node, const std::vector<size_t>& permutation) {
  if (!is_shuffle(node) || !is_transparent(graph, node) || !is_image(graph, node.inputs[0])) return false;
  if (node.is("Transpose")) return transpose_permutation(Call(graph, node)) == permutation;
  const Shape& from = graph.shape(node.inputs[0]);
  const Shape to = permuted(from, permutation);
  return to != from && to == graph.shape(node.outputs[0]) &&
         transposed(row_major(from), from, permutation) == row_major(to);
}

/// The DLA has no use for integers, parsers refuse to transpose some, and runtimes convolve no doubles.
bool computes_with_reals(const Graph& graph, const Node& node, const Names& to_be_transposed) {
  const auto is_real = [&](const std::string& name) {
    return graph.constant(name) || is_floating(graph.value(name).type) || to_be_transposed.contains(name);
  };
  const DataType result = graph.value(node.outputs[0]).type;
  return (result == DataType::Float32 || result == DataType::Float16) && std::ranges::all_of(node.reads(), is_real);
}

void keep_as_it_is(Conversion& c) {
  std::vector<std::string> inputs = c.node.inputs;
  for (std::string& name : inputs) {
    if (!name.empty()) name = c.images.plain(name);
  }
  c.sketch.stand_for(c.node, c.node.rewrite);
  const std::vector<std::string> results =
      c.sketch.op_with_outputs(c.node.outputs.size(), c.node.op, inputs, c.node.attributes);
  for (size_t index = 0; index < results.size(); ++index) {
    if (!c.node.has_output(index)) continue;
    const bool is_like_input = c.sketch.shape(results[index]) == c.call.shape(0) && !c.node.is("MatMul");
    c.images.hold_as_plain(c.node.outputs[index], results[index],
                           is_like_input ? c.images.known_layout(c.node.inputs[0]) : std::nullopt);
  }
}

}  // namespace

std::string_view rewrite_for(const Graph& graph, const Node& node) {
  if (node.is("Gemm") || node.is("MatMul")) return kDenseAsConvolution;
  return is_image(graph, node.inputs[0]) && is_image(graph, node.outputs[0]) ? kChannelsFirst : kRankFour;
}

bool is_shuffle(const Node& node) { return node.is("Transpose") || (only_reshapes(node) && node.outputs.size() == 1); }

bool moves_channels_first(const Graph& graph, const Node& node) { return permutes_image(graph, node, {0, 3, 1, 2}); }

bool moves_channels_last(const Graph& graph, const Node& node) { return permutes_image(graph, node, {0, 2, 3, 1}); }

Names channels_last_values(const Graph& graph) {
  Names seeds;
  Names anchored;
  std::vector<bool> keeps_layout;
  for (const Node& node : graph.nodes) {
    if (moves_channels_first(graph, node)) seeds.insert(node.inputs[0]);
    if (moves_channels_last(graph, node)) seeds.insert(node.outputs[0]);
    if (is_anchor(graph, node) && node.has_output(0)) anchored.insert({node.inputs[0], node.outputs[0]});
    keeps_layout.push_back(!is_shuffle(node) && !is_anchor(graph, node) && find_op(node) != nullptr);
  }

  Names found = seeds;
  const auto links = [&](const std::string& name) { return is_image(graph, name); };
  for (const std::vector<size_t>& group : connected_groups(graph, keeps_layout, links)) {
    std::vector<std::string> images;
    for (const size_t index : group) {
      std::ranges::copy(graph.nodes[index].reads(), std::back_inserter(images));
      std::ranges::copy(graph.nodes[index].outputs, std::back_inserter(images));
    }
    std::erase_if(images,
                  [&](const std::string& name) { return name.empty() || graph.constant(name) || !links(name); });
    const auto touches = [&](const Names& names) {
      return std::ranges::any_of(images, [&](const std::string& name) { return names.contains(name); });
    };
    if (touches(anchored)) {
      anchored.insert(images.begin(), images.end());
    } else if (touches(seeds)) {
      found.insert(images.begin(), images.end());
    }
  }
  std::erase_if(found, [&](const std::string& name) { return anchored.contains(name); });
  return found;
}

std::vector<std::vector<size_t>> foreign_regions(const Graph& graph, const Names& channels_last,
                                                 const std::vector<bool>& eligible) {
  Names anchored;
  for (const Node& node : graph.nodes) {
    if (is_anchor(graph, node)) anchored.insert(node.inputs[0]);
  }
  Names shuffled = channels_last;
  const auto is_foreign = [&](const std::string& name) {
    return !name.empty() && !graph.constant(name) && (!is_image(graph, name) || shuffled.contains(name));
  };
  std::vector<bool> chosen(graph.nodes.size());
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    if (!eligible[index] || is_anchor(graph, node)) continue;
    chosen[index] = is_shuffle(node) || node.is("MatMul") || std::ranges::any_of(node.inputs, is_foreign) ||
                    std::ranges::any_of(node.outputs, is_foreign);
    for (const std::string& name : node.outputs) {
      if (chosen[index] && !anchored.contains(name)) shuffled.insert(name);
    }
  }
  return connected_groups(graph, chosen, is_foreign);
}

Graph on_images(const Graph& region, const Names& channels_last, const Names& to_be_transposed) {
  Sketch sketch(region);
  Images images(sketch);
  for (const std::string& name : region.inputs) {
    if (channels_last.contains(name)) images.hold_as_plain(name, name, with_roles(region.shape(name), {N, H, W, C}));
  }

  const Names outputs(region.outputs.begin(), region.outputs.end());
  for (const Node& node : region.nodes) {
    sketch.stand_for(node, rewrite_for(region, node));
    Conversion conversion{node, Call(region, node), sketch, images};
    if (node.is("Transpose")) {
      images.note_transpose(node.inputs[0], node.outputs[0], transpose_permutation(conversion.call));
    } else if (is_shuffle(node)) {
      images.note_reshape(node.inputs[0], node.outputs[0]);
    } else if (!computes_with_reals(region, node, to_be_transposed) ||
               std::ranges::none_of(kFamilies, [&](auto convert) { return convert(conversion); })) {
      keep_as_it_is(conversion);
    }
    // Now, so that the moves are named after this node.
    for (const std::string& name : node.outputs) {
      if (outputs.contains(name)) images.plain(name);
    }
  }

  std::vector<std::string> results;
  results.reserve(region.outputs.size());
  for (const std::string& name : region.outputs) results.push_back(images.plain(name));
  return std::move(sketch).finish(results);
}

}  // namespace tandem::layout
