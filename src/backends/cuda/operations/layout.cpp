#include "backends/cuda/operations/layout.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tandem::cuda {

int64_t alignment_of(const View& view) {
  return std::gcd(view.offset * static_cast<int64_t>(size_of(view.type)), kMaxPackBytes);
}

int run_width(const View& view, int64_t length) {
  return static_cast<int>(std::gcd(alignment_of(view) / static_cast<int64_t>(size_of(view.type)), length));
}

int pack_width(const View& view) {
  if (view.strides.back() != 1) return 1;
  int64_t length = view.shape.back();
  for (size_t axis = 0; axis + 1 < view.rank(); ++axis) length = std::gcd(length, view.strides[axis]);
  return run_width(view, length);
}

bool packs_by(const View& view, int width) {
  const int piece = std::min(width, kMaxPackBytes / static_cast<int>(size_of(view.type)));
  return view.shape.back() % width == 0 && pack_width(view) >= piece;
}

int common_width(std::span<const View> views, int widest) {
  int width = widest;
  while (!std::ranges::all_of(views, [&](const View& view) { return packs_by(view, width); })) width /= 2;
  return width;
}

Operand operand_of(const View& view, void* data, int width) {
  const Quantization quantization = view.quantization.value_or(Quantization{});
  const float inverse = 1 / quantization.scale;
  return {.data = data,
          .type = view.type,
          .step = static_cast<int>(view.strides.back()),
          .is_packed = packs_by(view, width),
          .scale = quantization.scale,
          .steps_per_unit = quantization.ties_to_even ? inverse : std::nextafter(inverse, INFINITY),
          .ties_to_even = quantization.ties_to_even};
}

Sliding::Axis axis_of(const Window& window, const View& input, size_t axis) {
  return {.input = static_cast<int>(input.shape[2 + axis]),
          .output = Divisor(window.output[axis]),
          .kernel = static_cast<int>(window.kernel[axis]),
          .stride = static_cast<int>(window.strides[axis]),
          .dilation = static_cast<int>(window.dilations[axis]),
          .pad_begin = static_cast<int>(window.pads_begin[axis]),
          .pad_end = static_cast<int>(window.pads_end[axis])};
}

Sliding sliding_of(const Window& window, const View& input, const View& output, int width) {
  Sliding sliding{.type = input.type,
                  .width = width,
                  .count = static_cast<uint32_t>(output.size() / width),
                  .packs_per_pixel = Divisor(output.shape[1] / width),
                  .input_pitch = static_cast<int>(as_pixels(input)->strides[1])};
  for (size_t axis = 0; axis < window.rank(); ++axis)
    sliding.axes.at(sliding.axes.size() - window.rank() + axis) = axis_of(window, input, axis);
  return sliding;
}

std::string signature(const View& view) {
  return fmt::format("{}{} by {} aligned to {}", to_string(view.type), view.shape, view.strides, alignment_of(view));
}

}  // namespace tandem::cuda
