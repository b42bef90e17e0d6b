#include "backends/cpu/outlet.h"
#include "backends/cpu/panels.h"

namespace tandem::cpu {

bool suits_depthwise(const Filter& filter) {
  const auto is_channels_last = [](const View& image) { return image.strides[kGroup] == 1; };
  return filter.groups() > 1 && filter.inputs() == 1 && filter.outputs() == 1 && is_channels_last(filter.input) &&
         is_channels_last(filter.output) && is_channels_last(filter.residual.value_or(filter.output));
}

Kernel compile_depthwise(const Filter& filter, Memory& memory) {
  const View& from = filter.input;
  const DepthwiseLine first_line{.image = memory.floats(from),
                                 .pixel_step = from.strides[kWidth],
                                 .channels = filter.groups(),
                                 .width = filter.slides[2],
                                 .kernel_height = filter.slides[1].kernel};
  // The groups are the columns of a single panel.
  PackedWeights weights(filter.weights.permuted({1, 0, 2, 3, 4, 5}), filter.groups(), memory);

  return [=, weights = std::move(weights), depths = spans_of(filter.slides[0], from.strides[kDepth]),
          heights = spans_of(filter.slides[1], from.strides[kHeight]), outlet = Outlet(filter, memory),
          effort = filter.effort(), convolve = memory.routines().convolve_depthwise] {
    const float* packed = weights.refreshed();
    parallel_for(from.shape[kBatch] * std::ssize(depths) * std::ssize(heights), effort, [&](int64_t index) {
      const auto [plane, y] = std::div(index, std::ssize(heights));
      const auto [batch, z] = std::div(plane, std::ssize(depths));
      DepthwiseLine line = first_line;
      line.image += batch * from.strides[kBatch];
      line.depth = depths[z];
      line.height = heights[y];
      line.weights = packed;
      line.destination = outlet.at(batch, z, y, 0);
      convolve(line);
      outlet.activate(line.destination, line.width.outputs, line.channels);
    });
  };
}

}  // namespace tandem::cpu
