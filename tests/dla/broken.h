#pragma once

#include <gmock/gmock.h>

#include "dla/placement.h"
#include "support/graph_builder.h"

namespace tandem::dla {

using testing::GraphBuilder;
using testing::Ints;

using Ids = std::vector<std::string>;

inline const Shape kImage = {1, 4, 8, 8};
inline const Shape kImages = {2, 4, 8, 6};

/// What a node that runs on the DLA breaks.
inline const Ids kNothing;

inline Target orin(const std::string& trt = "10.3") { return resolve_target({.board = "agx-orin", .trt = trt}); }
inline Target xavier(const std::string& trt) { return resolve_target({.board = "agx-xavier", .trt = trt}); }

inline Ids ids_of(const NodePlacement& node) {
  Ids ids;
  for (const Reason& reason : node.reasons) ids.push_back(reason.rule);
  return ids;
}

/// The rules that the last node of the graph breaks.
inline Ids broken(const Graph& graph, const Target& target = orin(), Precision precision = Precision::Fp16) {
  const NodePlacement node = place(graph, target, precision).nodes.back();
  EXPECT_EQ(node.site, node.reasons.empty() ? Site::Dla : Site::Gpu);
  return ids_of(node);
}

/// Each node's subgraph as a digit, with 'g' for the GPU and '.' for a folded node.
inline std::string sketch(const Graph& graph, const Target& target = orin()) {
  std::string text;
  for (const NodePlacement& node : place(graph, target, Precision::Fp16).nodes) {
    if (node.site == Site::Dla) text += fmt::format("{:x}", node.subgraph.value());
    if (node.site != Site::Dla) text += node.site == Site::Gpu ? 'g' : '.';
  }
  return text;
}

/// A graph of one node, whose inputs are the graph's, followed by random constants.
inline Graph one_node(const std::string& op, const std::vector<Shape>& inputs, const std::vector<Shape>& constants = {},
                      Attributes attributes = {}) {
  GraphBuilder g;
  std::vector<std::string> operands;
  operands.reserve(inputs.size() + constants.size());
  for (const Shape& shape : inputs) operands.push_back(g.input(shape));
  for (const Shape& shape : constants) operands.push_back(g.weights(shape));
  return g.finish({g.op(op, operands, std::move(attributes))});
}

}  // namespace tandem::dla
