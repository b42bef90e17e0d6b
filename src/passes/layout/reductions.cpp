// A reduction keeps its axes in the image, as ones, whether or not the tensor does.

#include "graph/ops/reduction.h"
#include "passes/layout/conversion.h"

namespace tandem::layout {
namespace {

/// A 1x1 convolution that adds up, or averages, the channels that differ only in the digits that are not `kept`.
std::string pool_channels(Sketch& sketch, const std::string& image, const Layout& kept, bool averages) {
  const int64_t channels = sketch.shape(image)[C];
  const int64_t groups = image_shape(kept)[C];
  Tensor matrix(DataType::Float32, {groups, channels, 1, 1});
  for (int64_t channel = 0; channel < channels; ++channel) {
    int64_t group = 0;
    for (const Digit& digit : kept) {
      if (digit.role == C) group = group * digit.size + channel / digit.stride % digit.size;
    }
    matrix.set_real(group * channels + channel,
                    averages ? static_cast<double>(groups) / static_cast<double>(channels) : 1);
  }
  return sketch.op("Conv", {image, sketch.weights(image, matrix)}, {{"kernel_shape", Shape{1, 1}}});
}

}  // namespace

bool convert_reduction(Conversion& c) {
  const std::optional<ReduceOp> op = reduce_op_of(c.node);
  if (!op || c.call.is_variable(1)) return false;
  const Layout layout = c.images.layout_for(c.node.inputs[0]);
  std::vector<Layout> axes = *by_axis(layout, c.call.shape(0));
  for (const size_t axis : reduced_axes(c.call)) axes[axis].clear();
  const Layout kept = joined(axes);

  const Shape before = image_shape(layout);
  const Shape after = image_shape(kept);
  const bool is_linear = op == ReduceOp::Sum || op == ReduceOp::Mean;
  const bool pools_channels =
      is_linear && after[C] > 1 && after[C] < before[C] && after[C] * before[C] <= limits::kRewrittenWeights;
  Shape whole_axes;
  for (const Role role : {N, C, H, W}) {
    if (after[role] == before[role] || (role == C && pools_channels)) continue;
    if (after[role] > 1) return false;
    whole_axes.push_back(role);
  }
  // Over a single element these are the element; a norm is not.
  if (whole_axes.empty() && !is_linear && op != ReduceOp::Max && op != ReduceOp::Min) return false;

  std::string image = c.images.image(c.node.inputs[0], layout);
  if (!whole_axes.empty()) {
    std::string name = c.node.op;
    if (name.starts_with("Global")) name = op == ReduceOp::Max ? "ReduceMax" : "ReduceMean";
    image = c.sketch.op(name, {image, c.sketch.list(whole_axes)});
  }
  if (pools_channels) image = pool_channels(c.sketch, image, kept, op == ReduceOp::Mean);
  c.images.hold_as_image(c.node.outputs[0], image, compacted(kept));
  return true;
}

}  // namespace tandem::layout
