#include "dla/rewrites/rewrite.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "dla/rewrites/families.h"
#include "graph/tables.h"
#include "passes/layout/channels_first.h"

namespace tandem::dla {
namespace {

std::vector<Rewrite> graph_rewrites() {
  return {
      {kBindShapes, "Dynamic dimensions of the inputs get their sizes."},
      {kFoldConstants, "Shape arithmetic and other nodes with a constant result become weights."},
      {kDropIdentities, "Identity, Dropout and casts that change nothing go."},
      {kChangeOpset,
       "The model moves to an opset that the parser documents, and that has the forms that the DLA takes."},
      {kNarrowTypes, "Types that the parser refuses become float32 or int32."},
      {layout::kChannelsFirst, "Nodes between transposes work on NCHW, and the transposes cancel."},
      {layout::kRankFour, "Nodes on tensors of another rank work on 4-D ones."},
      {layout::kDenseAsConvolution, "A MatMul or Gemm becomes a convolution, with any Flatten before it."},
      {kReshapeIo, "An input or output takes the 4-D shape that the network has there."},
      {kTransposeIo, "An NHWC input or output becomes NCHW."},
      {kRescaleForHalf,
       "A tensor that leaves FP16's range on your data is held smaller or larger; the weights around it make up for "
       "that."},
      {kEqualizeChannels,
       "A tensor's channels are brought nearer to one range for INT8; the weights around it make up for that."},
  };
}

}  // namespace

Patch::Patch(const Place& place, Version version, std::string_view rewrite)
    : Sketch(place.graph),
      graph(place.graph),
      uses(place.uses),
      node(graph.nodes[place.index]),
      call(graph, node),
      x(node.inputs.at(0)),
      trt(version),
      refused_(place.refused),
      covered_{place.index} {
  stand_for(node, rewrite);
}

const Node* Patch::producer(const std::string& value) const {
  const std::optional<size_t> index = uses.producer(value);
  return index && is_transparent(graph, graph.nodes[*index]) ? &graph.nodes[*index] : nullptr;
}

void Patch::require_finite(const std::string& value) const {
  constexpr auto kUnbounded = std::to_array<std::string_view>({"Exp", "Log", "LogSoftmax", "Reciprocal"});
  const Node* writer = producer(value);
  if (!writer) return;
  const auto is_mask = [&](const std::string& name) {
    const Tensor* constant = graph.constant(name);
    return constant != nullptr &&
           std::ranges::any_of(constant->to_floats(), [](float element) { return std::isinf(element); });
  };
  const bool applies_mask =
      (writer->is("Add") || writer->is("Sub") || writer->is("Where")) && std::ranges::any_of(writer->inputs, is_mask);
  if (applies_mask || std::ranges::count(kUnbounded, writer->op) > 0) refuse("its input may be infinite");
}

void Patch::cover(const Node& other) {
  covered_.insert(std::ranges::lower_bound(covered_, index_of(other)), index_of(other));
}

Results results_of(const Recipe& recipe, Patch& patch) {
  try {
    return recipe(patch);
  } catch (const Refusal&) {
    return {};
  }
}

bool Rewrite::is_for(const Graph& graph, const Node& node) const {
  if (std::ranges::count(ops, node.op) == 0) return false;
  const Value& result = graph.value(node.outputs[0]);
  const auto is_real = [](const Value& value) {
    return value.type == DataType::Float32 || value.type == DataType::Float16;
  };
  if (domain != Domain::Images) return domain == Domain::Anything || is_real(result);
  const auto is_image = [&](const Value& value) { return is_real(value) && value.shape->size() == 4; };
  const auto is_image_or_weights = [&](const std::string& name) {
    return graph.constant(name) || is_image(graph.value(name));
  };
  // A chain of moves may pass through any rank.
  return is_image(result) && (merges || std::ranges::all_of(node.reads(), is_image_or_weights));
}

const std::vector<Rewrite>& all_rewrites() {
  static const std::vector<Rewrite> rewrites =
      table_of(graph_rewrites, move_rewrites, resize_rewrites, pooling_rewrites, padding_rewrites, resampling_rewrites,
               convolution_rewrites, deconvolution_rewrites, activation_rewrites, arithmetic_rewrites, merge_rewrites,
               decomposition_rewrites, spelling_rewrites, approximation_rewrites);
  return rewrites;
}

}  // namespace tandem::dla
