// Convolutions and matrix products, as filters.

#include <numeric>

#include "backends/cpu/filter.h"

namespace tandem::cpu {
namespace {

/// Cuts an axis in two, of which the outer counts the groups.
View grouped(View view, size_t axis, int64_t groups) {
  view.shape[axis] /= groups;
  view.strides.insert(view.strides.begin() + axis, view.strides[axis] * view.shape[axis]);
  view.shape.insert(view.shape.begin() + axis, groups);
  return view;
}

Filter filter_of(const Convolution& op) {
  const auto image = [&](const View& view) { return grouped(as_volume(view), 1, op.groups); };
  const View weights = grouped(as_volume(op.weights), 0, op.groups);
  const Epilogue& epilogue = op.epilogue;
  return {.input = image(op.input),
          .weights = op.transposed ? weights.permuted({0, 2, 1, 3, 4, 5}) : weights,
          .output = image(op.output),
          .slides = slides_of(op.window, op.input),
          .bias = epilogue.bias ? std::optional(grouped(*epilogue.bias, 0, op.groups)) : std::nullopt,
          .residual = epilogue.residual ? std::optional(image(*epilogue.residual)) : std::nullopt,
          .activation = epilogue.activation};
}

/// The outputs of a transposed convolution that are a stride apart all see the same few taps, and so come of an
/// ordinary convolution with those, reversed. This is that one for the outputs from `phase` on along an axis.
Filter phase_of(Filter filter, size_t axis, int64_t phase) {
  const Slide whole = filter.slides[axis];
  const int64_t tap_step = whole.stride / std::gcd(whole.stride, whole.dilation);
  const auto reach = [&](int64_t tap) { return tap * whole.dilation - phase - whole.pad; };
  int64_t last = whole.kernel - 1;
  while (last >= 0 && reach(last) % whole.stride != 0) --last;

  const Slide& slide = filter.slides[axis] = {.kernel = last < 0 ? 0 : last / tap_step + 1,
                                              .dilation = tap_step * whole.dilation / whole.stride,
                                              .pad = reach(last) / whole.stride,
                                              .inputs = whole.inputs,
                                              .outputs = ceil_div(whole.outputs - phase, whole.stride)};
  filter.weights = filter.weights.sliced(kDepth + axis, std::max<int64_t>(last, 0), slide.kernel, -tap_step);
  filter.output = filter.output.sliced(kDepth + axis, phase, slide.outputs, whole.stride);
  if (filter.residual) filter.residual = filter.residual->sliced(kDepth + axis, phase, slide.outputs, whole.stride);
  return filter;
}

Kernel compile_filter(const Filter& filter, Memory& memory) {
  if (suits_depthwise(filter)) return compile_depthwise(filter, memory);
  if (suits_winograd(filter, memory)) return compile_winograd(filter, memory);
  return compile_direct(filter, memory);
}

}  // namespace

Kernel compile(const Convolution& op, Memory& memory) {
  const Filter filter = filter_of(op);
  if (!op.transposed) return compile_filter(filter, memory);

  Shape counts;
  for (const Slide& slide : filter.slides) counts.push_back(std::min(slide.stride, slide.outputs));
  std::vector<Kernel> phases;
  for_each_index(counts, [&](const Shape& phase, int64_t) {
    phases.push_back(
        compile_filter(phase_of(phase_of(phase_of(filter, 0, phase[0]), 1, phase[1]), 2, phase[2]), memory));
  });
  return [phases = std::move(phases)] {
    for (const Kernel& phase : phases) phase();
  };
}

LineKernel compile_lines(const Convolution& op, Memory& memory) {
  const Filter filter = filter_of(op);
  return suits_depthwise(filter) ? compile_depthwise_lines(filter, memory) : compile_direct_lines(filter, memory);
}

/// Rows are pixels, and the matrices of the batch are groups.
Kernel compile(const MatrixProduct& op, Memory& memory) {
  const auto rearranged = [](const View& stack, const Shape& shape) {
    return *stack.permuted({0, 2, 1}).reshaped(shape);
  };
  const auto image = [&](const View& stack) {
    return rearranged(stack, {1, stack.shape[0], stack.shape[2], 1, 1, stack.shape[1]});
  };
  const Shape& shape = op.output.shape;
  const Epilogue& epilogue = op.epilogue;
  return compile_direct(
      {.input = image(op.left),
       .weights = rearranged(op.right, {shape[0], shape[2], op.right.shape[1], 1, 1, 1}),
       .output = image(op.output),
       .slides = {Slide{}, Slide{}, Slide{.inputs = shape[1], .outputs = shape[1]}},
       .bias = epilogue.bias ? std::optional(epilogue.bias->broadcast_to({shape[0], shape[2]})) : std::nullopt,
       .residual = epilogue.residual ? std::optional(image(*epilogue.residual)) : std::nullopt,
       .activation = epilogue.activation},
      memory);
}

}  // namespace tandem::cpu
