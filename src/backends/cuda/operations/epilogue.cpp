#include "backends/cuda/operations/epilogue.h"

#include <algorithm>

#include "backends/cuda/operations/layout.h"

namespace tandem::cuda {
namespace {

std::optional<std::pair<float, float>> bounds_of(ScalarFunction activation, const View& output) {
  constexpr std::pair kRectified(0.0F, INFINITY);
  if (activation.op == ScalarOp::Identity) return std::pair(-INFINITY, INFINITY);
  if (activation.op == ScalarOp::Relu) return kRectified;
  if (activation.op != ScalarOp::Clip) return std::nullopt;
  if (!output.quantization) return std::pair(std::min(activation.alpha, activation.beta), activation.beta);
  // A ReLU6 whose steps end before 6 is a ReLU.
  const bool only_rectifies =
      activation.alpha == 0 && activation.beta / output.quantization->scale > kLargestInt8 - 0.5F;
  return only_rectifies ? std::optional(kRectified) : std::nullopt;
}

}  // namespace

bool is_plain(const Epilogue& epilogue, const View& output, DataType type) {
  using enum ScalarOp;
  constexpr std::array kShort{Identity, Relu, Clip, LeakyRelu, HardSwish, Silu};
  const auto fits = [&](const View& view) { return view.type == type && has_even_pixels(view); };
  return std::ranges::count(kShort, epilogue.activation.op) > 0 && fits(output) &&
         fits(epilogue.residual.value_or(output));
}

bool is_curved(ScalarFunction activation, const View& output) { return !bounds_of(activation, output); }

std::vector<View> finished_views(const Epilogue& epilogue, const View& output) {
  std::vector<View> views{*as_pixels(output)};
  if (epilogue.residual) views.push_back(*as_pixels(*epilogue.residual));
  return views;
}

Destination destination_of(Context& context, Routine& routine, const Epilogue& epilogue, const View& output,
                           int width) {
  const auto images_of = [&](const View& pixels) {
    return Images{operand_of(pixels, context.address(pixels), width), static_cast<int>(pixels.strides[0]),
                  static_cast<int>(pixels.strides[1])};
  };
  const auto per_channel = [&](const std::optional<View>& values) -> const float* {
    if (!values) return nullptr;
    const bool aligned = alignment_of(*values) == kMaxPackBytes;
    return static_cast<float*>(aligned ? context.address(*values) : context.pack(routine, *values, values->type));
  };
  const std::vector<View> views = finished_views(epilogue, output);
  const auto [low, high] = bounds_of(epilogue.activation, output).value_or(std::pair(-INFINITY, INFINITY));
  return {.output = images_of(views.front()),
          .residual = epilogue.residual ? images_of(views.back()) : Images{},
          .scales = per_channel(epilogue.scales),
          .bias = per_channel(epilogue.bias),
          .activation = epilogue.activation,
          .pixels_per_image = Divisor(views.front().shape[1]),
          .channels = static_cast<int>(output.shape[1]),
          .width = width,
          .is_curved = is_curved(epilogue.activation, output),
          .low = low,
          .high = high};
}

void append_epilogue(Context& context, Routine& routine, Epilogue epilogue, View output, int64_t channels) {
  if (!epilogue.bias && !epilogue.residual && epilogue.activation.op == ScalarOp::Identity) return;
  const auto flatten = [&](View& view) {
    view.shape = {view.size() / channels, channels, 1};
    view.strides = row_major_strides(view.shape);
  };
  flatten(output);
  if (epilogue.residual) flatten(*epilogue.residual);
  const int width = common_width(finished_views(epilogue, output), pack_width(*as_pixels(output)));
  const EpilogueArguments arguments{.count = static_cast<uint32_t>(output.size() / width),
                                    .packs_per_pixel = Divisor(channels / width),
                                    .destination = destination_of(context, routine, epilogue, output, width)};
  routine.launches.push_back(bind_kernel(launch_epilogue, arguments));
}

std::string signature(const Epilogue& epilogue) {
  return fmt::format("bias {}, residual {}, activation {}", epilogue.bias ? signature(*epilogue.bias) : "none",
                     epilogue.residual ? signature(*epilogue.residual) : "none",
                     static_cast<int>(epilogue.activation.op));
}

}  // namespace tandem::cuda
