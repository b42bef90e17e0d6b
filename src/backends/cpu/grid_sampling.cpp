// The taps of a few points are worked out once, and then serve every channel.

#include <algorithm>
#include <array>

#include "backends/cpu/kernel.h"

namespace tandem::cpu {
namespace {

constexpr int64_t kPointsAtOnce = 32;
constexpr int kMostTaps = AxisSampler::kMostTaps * AxisSampler::kMostTaps * AxisSampler::kMostTaps;

/// The elements of one channel that a point reads.
struct Footprint {
  int count;
  std::array<int64_t, kMostTaps> offsets;
  std::array<float, kMostTaps> weights;
};

[[gnu::always_inline]] inline void find_footprint(const GridSampling& op, const float* point, Footprint& footprint) {
  auto& [count, offsets, weights] = footprint;
  count = 1;
  offsets[0] = 0;
  weights[0] = 1;
  for (size_t axis = op.input.rank(); axis-- > 2; ++point) {
    std::array<AxisSampler::Tap<float>, AxisSampler::kMostTaps> taps;
    int found = 0;
    for (int i = 0; i < op.sampler.width; ++i) {
      taps[found] = op.sampler.tap(*point, op.input.shape[axis], i);
      found += static_cast<int>(taps[found].weight != 0);
    }
    // Backwards, so that the entries of the earlier axes are overwritten last.
    for (int i = found; i-- > 0;) {
      for (int j = 0; j < count; ++j) {
        offsets[i * count + j] = offsets[j] + taps[i].position * op.input.strides[axis];
        weights[i * count + j] = weights[j] * taps[i].weight;
      }
    }
    count *= found;
  }
}

TANDEM_VECTORIZED void sample(const GridSampling& op, const float* image, const float* points, int64_t count,
                              float* output) {
  std::array<Footprint, kPointsAtOnce> footprints;
  for (int64_t point = 0; point < count; ++point)
    find_footprint(op, points + point * op.grid.shape[2], footprints[point]);

  const int64_t channels = op.input.shape[1];
  const int64_t point_step = op.output.strides[2];
  if (channels >= 8 && op.input.strides[1] == 1 && op.output.strides[1] == 1) {
    for (int64_t point = 0; point < count; ++point) {
      const auto& [taps, offsets, weights] = footprints[point];
      float* __restrict pixel = output + point * point_step;
      std::fill_n(pixel, channels, 0);
      for (int i = 0; i < taps; ++i) {
        for (int64_t c = 0; c < channels; ++c) pixel[c] += weights[i] * image[offsets[i] + c];
      }
    }
    return;
  }
  for (int64_t c = 0; c < channels; ++c, image += op.input.strides[1], output += op.output.strides[1]) {
    for (int64_t point = 0; point < count; ++point) {
      const auto& [taps, offsets, weights] = footprints[point];
      float sum = 0;
      for (int i = 0; i < taps; ++i) sum += weights[i] * image[offsets[i]];
      output[point * point_step] = sum;
    }
  }
}

}  // namespace

Kernel compile(const GridSampling& op, Memory& memory) {
  return [op, input = memory.floats(op.input), grid = memory.floats(op.grid), output = memory.floats(op.output)] {
    const int64_t points = op.grid.shape[1];
    const int64_t parts = ceil_div(points, kPointsAtOnce);
    parallel_for(op.grid.shape[0] * parts, op.output.size(), [&](int64_t part) {
      const int64_t image = part / parts;
      const int64_t first = part % parts * kPointsAtOnce;
      sample(op, input + image * op.input.strides[0], grid + (image * points + first) * op.grid.shape[2],
             std::min(kPointsAtOnce, points - first),
             output + image * op.output.strides[0] + first * op.output.strides[2]);
    });
  };
}

}  // namespace tandem::cpu
