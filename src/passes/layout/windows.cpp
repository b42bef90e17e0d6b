// A window over one axis gets a second of size 1. A window over three keeps its last two, and the depth joins the
// channels: the filters of each output plane then reach the input planes under them, and hold zeros for the others.

#include "graph/ops/window.h"
#include "passes/layout/conversion.h"

namespace tandem::layout {
namespace {

Attributes attributes_in_the_plane(const Node& node, const Window& window) {
  const auto planar = [&](const Shape& values, int64_t neutral) {
    return values.size() == 1 ? Shape{values[0], neutral} : Shape{values[1], values[2]};
  };
  Attributes attributes = node.attributes;
  attributes.erase("auto_pad");
  attributes.erase("output_shape");
  attributes["kernel_shape"] = planar(window.kernel, 1);
  attributes["strides"] = planar(window.strides, 1);
  if (node.has("dilations")) attributes["dilations"] = planar(window.dilations, 1);
  if (node.has("output_padding")) attributes["output_padding"] = planar(node.get_ints("output_padding"), 0);
  const Shape before = planar(window.pads_begin, 0);
  const Shape after = planar(window.pads_end, 0);
  attributes["pads"] = Shape{before[0], before[1], after[0], after[1]};
  return attributes;
}

/// Empty if there would be too many.
std::optional<Tensor> filters_over_depth(const Call& call, const Window& window) {
  const Shape& shape = call.shape(1);
  const int64_t depth = call.shape(0)[2];
  const Shape folded{shape[0] * window.output[0], shape[1] * depth, shape[3], shape[4]};
  if (element_count(folded) > limits::kRewrittenWeights) return std::nullopt;

  Tensor filters(call.type(1), folded);
  const Shape strides = row_major_strides(folded);
  for_each_index(shape, [&](const Shape& tap, int64_t at) {
    for (int64_t plane = 0; plane < window.output[0]; ++plane) {
      const int64_t source = plane * window.strides[0] + tap[2] * window.dilations[0] - window.pads_begin[0];
      if (source < 0 || source >= depth) continue;
      const Shape place{tap[0] * window.output[0] + plane, tap[1] * depth + source, tap[3], tap[4]};
      filters.copy_element(offset_of(place, strides), call.tensor(1), at);
    }
  });
  return filters;
}

/// Replaces the filters and the bias. False if the window cannot do without its depth.
bool fold_depth(Conversion& c, const Window& window, std::vector<std::string>& inputs) {
  if (c.node.is("ConvTranspose")) return false;
  if (!c.node.is("Conv")) return window.kernel[0] == 1 && window.output[0] == c.call.shape(0)[2];
  const std::optional<Tensor> filters = filters_over_depth(c.call, window);
  if (!filters) return false;
  inputs[1] = c.sketch.constant(*filters);
  if (c.call.has(2)) {
    const int64_t channels = c.call.shape(2)[0];
    const std::string repeated =
        c.sketch.expand(c.sketch.reshape(inputs[2], {channels, 1}), {channels, window.output[0]});
    inputs[2] = c.sketch.reshape(repeated, {filters->shape()[0]});
  }
  return true;
}

}  // namespace

bool convert_window(Conversion& c) {
  const bool convolves = c.node.is("Conv") || c.node.is("ConvTranspose");
  if (!convolves && !c.node.is("MaxPool") && !c.node.is("AveragePool")) return false;
  if (c.node.has_output(1) || c.call.is_variable(1) || c.call.is_variable(2)) return false;

  const Window window = window_of(c.call);
  std::vector<std::string> inputs = c.node.inputs;
  if (window.rank() != 1 && (window.rank() != 3 || !fold_depth(c, window, inputs))) return false;
  if (window.rank() == 1 && convolves) {
    const Shape& filters = c.call.shape(1);
    inputs[1] = c.sketch.reshape(inputs[1], {filters[0], filters[1], filters[2], 1});
  }
  inputs[0] = c.images.image(inputs[0], standard(c.call.shape(0)));
  c.images.hold_as_image(c.node.outputs[0], c.sketch.op(c.node.op, inputs, attributes_in_the_plane(c.node, window)),
                         standard(c.sketch.shape(c.node.outputs[0])));
  return true;
}

}  // namespace tandem::layout
