#include "backends/cpu/band.h"

namespace tandem::cpu {
namespace {

bool leaves_input(const Slide& slide) { return slide.pad > 0 || slide.reach(slide.outputs) - slide.pad > slide.inputs; }

bool needs_copy(const Filter& filter) {
  return filter.taps() > 0 && (filter.has_scattered_input() || std::ranges::any_of(filter.slides, leaves_input));
}

}  // namespace

Band::Band(const Filter& filter, int64_t lines, Memory& memory)
    : memory_(&memory),
      input_(filter.input),
      start_(memory.floats(input_)),
      slides_(filter.slides),
      strides_(input_.strides),
      is_copy_(needs_copy(filter)) {
  if (!is_copy_) return;
  const auto& [depth, height, width] = slides_;
  const Shape shape{
      1, filter.groups(), filter.inputs(), depth.reach(1), height.reach(lines), width.reach(width.outputs)};
  strides_ = dense_strides(shape, {kBatch, kGroup, kDepth, kHeight, kWidth, kChannel});
  memory.reserve_thread_scratch(element_count(shape));
}

int64_t Band::lines_that_fit(const Filter& filter) {
  const auto& [depth, height, width] = filter.slides;
  if (!needs_copy(filter)) return height.outputs;
  constexpr int64_t kFloats = 48 << 10;
  // Fewer pixels would not repay a pass over the weights.
  constexpr int64_t kFewestPixels = 96;
  const int64_t line = filter.groups() * filter.inputs() * depth.reach(1) * width.reach(width.outputs);
  const int64_t halo = height.reach(1) - 1;
  const int64_t fitting = (kFloats / line - halo) / height.stride;
  return std::min(height.outputs, std::max({fitting, halo, ceil_div(kFewestPixels, width.outputs)}));
}

const float* Band::fetch(int64_t batch, int64_t depth, int64_t first_line, int64_t lines, int thread) const {
  const int64_t front = depth * slides_[0].stride - slides_[0].pad;
  const int64_t top = first_line * slides_[1].stride - slides_[1].pad;
  if (!is_copy_) return start_ + offset_of(std::array<int64_t, 6>{batch, 0, 0, front, top, -slides_[2].pad}, strides_);

  float* band = memory_->thread_scratch(thread);
  for (int64_t group = 0; group < input_.shape[kGroup]; ++group) {
    for (int64_t z = 0; z < slides_[0].reach(1); z += slides_[0].dilation) {
      const bool exists = front + z >= 0 && front + z < slides_[0].inputs;
      const int64_t offset = offset_of(std::array<int64_t, 4>{batch, group, 0, front + z}, input_.strides);
      copy_plane(exists ? start_ + offset : nullptr, top, slides_[1].reach(lines),
                 band + group * strides_[kGroup] + z * strides_[kDepth]);
    }
  }
  return band;
}

/// Without a source, all is padding.
void Band::copy_plane(float* from, int64_t top, int64_t height, float* to) const {
  const Slide& across = slides_[2];
  const int64_t width = across.reach(across.outputs);
  const int64_t first_line = std::clamp<int64_t>(-top, 0, height);
  const int64_t end_line = from ? std::clamp(slides_[1].inputs - top, first_line, height) : first_line;
  const int64_t left = std::clamp<int64_t>(across.pad, 0, width);
  const int64_t right = std::clamp(across.inputs + across.pad, left, width);

  const auto fill = [&](const Floats& source, int64_t y, int64_t y_end, int64_t x, int64_t x_end) {
    if (y == y_end || x == x_end) return;
    memory_->routines().copy(source,
                             {to + y * strides_[kHeight] + x * strides_[kWidth], strides_[kHeight], strides_[kWidth]},
                             {y_end - y, x_end - x, input_.shape[kChannel]});
  };
  float zero = 0;
  const Floats zeros{&zero, 0, 0, 0};
  fill(zeros, 0, first_line, 0, width);
  fill(zeros, first_line, end_line, 0, left);
  fill(zeros, first_line, end_line, right, width);
  fill(zeros, end_line, height, 0, width);
  if (first_line == end_line) return;
  const Shape& steps = input_.strides;
  from += (top + first_line) * steps[kHeight] + (left - across.pad) * steps[kWidth];
  fill({from, steps[kHeight], steps[kWidth], steps[kChannel]}, first_line, end_line, left, right);
}

}  // namespace tandem::cpu
