#include "engine/planner/lowering.h"

namespace tandem {
namespace {

/// The back ends take two or three spatial axes, so one axis becomes a row of height 1.
Shape as_image(Shape shape) {
  if (shape.size() > 5) refuse("tandem slides windows over at most three axes, and this one has {}.", shape.size() - 2);
  if (shape.size() == 3) shape.insert(shape.begin() + 2, 1);
  return shape;
}

Window as_image(Window window) {
  if (window.rank() > 1) return window;
  for (Shape* entries : {&window.kernel, &window.strides, &window.dilations, &window.output})
    entries->insert(entries->begin(), 1);
  for (Shape* pads : {&window.pads_begin, &window.pads_end}) pads->insert(pads->begin(), 0);
  return window;
}

View stored_image(PlanBuilder& builder, const Node& node) {
  const View source = builder.stored(node.inputs[0]);
  return builder.reshape(source, as_image(source.shape));
}

View working_image(PlanBuilder& builder, const View& image) {
  if (builder.takes_sliced_images() && image.type == builder.working_type() && has_even_pixels(image)) return image;
  return builder.dense(image, builder.working_type(), channels_last_order(image.rank()));
}

View allocate_image(PlanBuilder& builder, const Call& call) {
  const std::string& name = call.node.outputs[0];
  const View layout =
      dense_view(builder.working_type(), builder.graph().shape(name), channels_last_order(call.rank(0)));
  const View output =
      builder.takes_sliced_images() ? builder.place_value(name, layout, has_even_pixels) : builder.allocate(layout);
  builder.define(name, output);
  return working_image(builder, builder.reshape(output, as_image(output.shape)));
}

bool reads_any_strides(const PlanBuilder& builder, const Convolution& convolution) {
  return builder.takes_sliced_images() && convolution.input.type == builder.working_type() && convolution.groups == 1 &&
         convolution.input.shape[1] <= Convolution::kFewChannels;
}

/// The greatest of some steps is a step, so a max pool keeps them.
void make_flexible(PlanBuilder& builder, const Call& call, Pooling& pooling) {
  View& input = pooling.input;
  const DataType type = input.quantization && pooling.kind == Pooling::Kind::Max ? input.type : builder.working_type();
  if (input.type != type || !has_even_pixels(input))
    input = builder.dense(input, type, channels_last_order(input.rank()));

  const std::string& name = call.node.outputs[0];
  View layout = dense_view(type, builder.graph().shape(name), channels_last_order(call.rank(0)));
  layout.quantization = input.quantization;
  pooling.output = *builder.place_value(name, layout, has_even_pixels).reshaped(as_image(layout.shape));
}

}  // namespace

bool lower_convolution(PlanBuilder& builder, Layer& layer, const Call& call) {
  const Node& node = layer.node;
  if ((!node.is("Conv") && !node.is("ConvTranspose")) || !is_floating(call.type(0))) return false;
  const View weights = builder.reshape(builder.view(node.inputs[1]), as_image(call.shape(1)));
  Convolution convolution{.input = stored_image(builder, node),
                          .weights = builder.dense(weights, DataType::Float32, row_major_order(weights.rank())),
                          .output = {.shape = as_image(builder.graph().shape(node.outputs[0]))},
                          .window = as_image(window_of(call)),
                          .groups = node.get_int("group", 1),
                          .transposed = node.is("ConvTranspose")};
  if (add_flexible(builder, layer, convolution, 0, channels_last_order(call.rank(0)))) return true;

  if (!reads_any_strides(builder, convolution)) convolution.input = working_image(builder, convolution.input);
  convolution.output = allocate_image(builder, call);
  convolution.epilogue = take_epilogue(builder, layer, convolution.output, channels_last_order(weights.rank()));
  builder.add(std::move(convolution));
  return true;
}

bool lower_pooling(PlanBuilder& builder, Layer& layer, const Call& call) {
  const Node& node = layer.node;
  if ((!node.is("MaxPool") && !node.is("AveragePool")) || !is_floating(call.type(0)) || node.has_output(1))
    return false;
  Pooling::Kind kind = Pooling::Kind::Max;
  if (node.is("AveragePool")) {
    kind = node.get_flag("count_include_pad") ? Pooling::Kind::AverageCountingPads : Pooling::Kind::Average;
  }
  Pooling pooling{.input = stored_image(builder, node), .window = as_image(window_of(call)), .kind = kind};
  if (builder.is_flexible()) {
    make_flexible(builder, call, pooling);
  } else {
    pooling.input = working_image(builder, pooling.input);
    pooling.output = allocate_image(builder, call);
  }
  builder.add(std::move(pooling));
  return true;
}

}  // namespace tandem
