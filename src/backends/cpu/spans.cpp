#include "backends/cpu/spans.h"

#include <algorithm>

namespace tandem::cpu {

View as_volume(View image) {
  if (image.rank() == 4) {
    image.shape.insert(image.shape.begin() + 2, 1);
    image.strides.insert(image.strides.begin() + 2, 0);
  }
  return image;
}

Slides slides_of(const Window& window, const View& input) {
  Slides slides;
  for (size_t axis = 0; axis < window.rank(); ++axis) {
    slides[3 - window.rank() + axis] = {window.kernel[axis],     window.strides[axis],  window.dilations[axis],
                                        window.pads_begin[axis], input.shape[2 + axis], window.output[axis]};
  }
  return slides;
}

std::vector<Span> spans_of(const Slide& slide, int64_t input_step, int64_t end_pad) {
  std::vector<Span> spans;
  for (int64_t place = 0; place < slide.outputs; ++place) {
    const int64_t start = place * slide.stride - slide.pad;
    const auto taps_before = [&](int64_t end) {
      return std::min(ceil_div(std::max<int64_t>(end - start, 0), slide.dilation), slide.kernel);
    };
    const int64_t skipped = taps_before(0);
    spans.push_back({.first = (start + skipped * slide.dilation) * input_step,
                     .step = slide.dilation * input_step,
                     .count = taps_before(slide.inputs) - skipped,
                     .skipped = skipped,
                     .padded_count = taps_before(slide.inputs + end_pad)});
  }
  return spans;
}

}  // namespace tandem::cpu
