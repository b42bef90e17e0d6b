#include "engine/ambiguities.h"

#include "graph/op.h"

namespace tandem {
namespace {

/// Where a scale gives a fractional length, ONNX's reference aligns the corner with that and ONNX Runtime with the
/// last element.
void check_resize(const Call& call, const Shape& result) {
  constexpr size_t kScales = 2;
  constexpr double kRoundingError = 1e-3;
  const Node& node = call.node;
  if (node.get_string("coordinate_transformation_mode", "") != "align_corners" || !call.is_constant(kScales)) return;
  const std::vector<size_t> axes =
      node.has("axes") ? resolve_axes(node.get_ints("axes"), result.size()) : axes_between(0, result.size());
  const std::vector<float> scales = call.tensor(kScales).to_floats();
  for (size_t i = 0; i < std::min(scales.size(), axes.size()); ++i) {
    const int64_t input = call.shape(0)[axes[i]];
    const int64_t output = result[axes[i]];
    const float length = scales[i] * static_cast<float>(input);
    if (input <= 1 || output <= 1 || length - static_cast<float>(output) < kRoundingError) continue;
    refuse(
        "{} aligns the corners of an axis that it scales to the fractional length {}, and runtimes disagree on what "
        "that means. Give it sizes instead of scales.",
        node.describe(), length);
  }
}

}  // namespace

void require_one_meaning(const Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (node.is("Resize") && node.has_output(0)) check_resize(Call(graph, node), graph.shape(node.outputs[0]));
  }
}

}  // namespace tandem
