// The taps of a few hundred points are worked out once, in vectors, and then serve every channel.

#include <algorithm>
#include <array>

#include "backends/cpu/kernel.h"

namespace tandem::cpu {
namespace {

using Padding = AxisSampler::Padding;

constexpr int64_t kMostPoints = 512;
constexpr int64_t kMostEntries = 4 * kMostPoints;

/// The elements of one channel that some points read: for each tap, an entry for each point.
struct Footprints {
  int64_t points;
  int64_t taps;
  std::array<int64_t, kMostEntries> offsets;
  std::array<float, kMostEntries> weights;
};

/// Multiplies the taps by those of one more axis. With the sampler's modes as constants, its branches fold away.
template <int kWidth, Padding kPadding>
[[gnu::always_inline]] inline void add_axis(float margin, const float* coordinates, int64_t length, int64_t stride,
                                            Footprints& footprints) {
  const AxisSampler sampler{kWidth, kPadding, margin};
  const int64_t points = footprints.points;
  const int64_t earlier = footprints.taps * points;
  std::array<int64_t, kMostPoints> offsets;
  std::array<float, kMostPoints> weights;
  // Backwards, so that the entries of the earlier axes are overwritten last.
  for (int i = kWidth; i-- > 0;) {
#pragma omp simd
    for (int64_t point = 0; point < points; ++point) {
      const auto [position, weight] = sampler.tap(coordinates[point], length, i);
      offsets[point] = position * stride;
      weights[point] = weight;
    }
    for (int64_t from = 0, to = i * earlier; from < earlier; from += points, to += points) {
#pragma omp simd
      for (int64_t point = 0; point < points; ++point) {
        footprints.offsets[to + point] = footprints.offsets[from + point] + offsets[point];
        footprints.weights[to + point] = footprints.weights[from + point] * weights[point];
      }
    }
  }
  footprints.taps *= kWidth;
}

template <int kWidth, class... Arguments>
[[gnu::always_inline]] inline void add_padded_axis(const AxisSampler& sampler, Arguments&... arguments) {
  switch (sampler.padding) {
    case Padding::Zeros: return add_axis<kWidth, Padding::Zeros>(sampler.margin, arguments...);
    case Padding::Border: return add_axis<kWidth, Padding::Border>(sampler.margin, arguments...);
    case Padding::Reflection: return add_axis<kWidth, Padding::Reflection>(sampler.margin, arguments...);
  }
}

TANDEM_VECTORIZED void find_footprints(const GridSampling& op, const float* grid, int64_t points,
                                       Footprints& footprints) {
  footprints.points = points;
  footprints.taps = 1;
  std::fill_n(footprints.offsets.begin(), points, 0);
  std::fill_n(footprints.weights.begin(), points, 1);
  std::array<float, kMostPoints> along;
  const float* coordinates = along.data();
  for (size_t axis = op.input.rank(); axis-- > 2; ++grid) {
    for (int64_t point = 0; point < points; ++point) along[point] = grid[point * op.grid.shape[2]];
    const int64_t length = op.input.shape[axis];
    const int64_t stride = op.input.strides[axis];
    switch (op.sampler.width) {
      case 1: add_padded_axis<1>(op.sampler, coordinates, length, stride, footprints); break;
      case 2: add_padded_axis<2>(op.sampler, coordinates, length, stride, footprints); break;
      default: add_padded_axis<AxisSampler::kMostTaps>(op.sampler, coordinates, length, stride, footprints); break;
    }
  }
}

// In both, a tap outside the image must add nothing, even if the element that stands in for it is not finite.

TANDEM_VECTORIZED void sample_pixels(const Footprints& footprints, const float* image, int64_t channels, float* output,
                                     int64_t point_step) {
  for (int64_t point = 0; point < footprints.points; ++point, output += point_step) {
    std::fill_n(output, channels, 0);
    for (int64_t entry = point; entry < footprints.taps * footprints.points; entry += footprints.points) {
      const float weight = footprints.weights[entry];
      if (weight == 0) continue;
      const float* pixel = image + footprints.offsets[entry];
#pragma omp simd
      for (int64_t c = 0; c < channels; ++c) output[c] += weight * pixel[c];
    }
  }
}

TANDEM_VECTORIZED void sample_plane(const Footprints& footprints, const float* plane, float* output,
                                    int64_t point_step) {
  const int64_t points = footprints.points;
  std::array<float, kMostPoints> sums;
  std::fill_n(sums.begin(), points, 0);
  for (int64_t first = 0; first < footprints.taps * points; first += points) {
#pragma omp simd
    for (int64_t point = 0; point < points; ++point) {
      const float weight = footprints.weights[first + point];
      const float term = weight * plane[footprints.offsets[first + point]];
      sums[point] += weight == 0 ? 0 : term;
    }
  }
  for (int64_t point = 0; point < points; ++point) output[point * point_step] = sums[point];
}

void sample(const GridSampling& op, const float* image, const float* grid, int64_t points, float* output) {
  Footprints footprints;
  find_footprints(op, grid, points, footprints);
  const int64_t channels = op.input.shape[1];
  if (channels >= 8 && op.input.strides[1] == 1 && op.output.strides[1] == 1) {
    sample_pixels(footprints, image, channels, output, op.output.strides[2]);
    return;
  }
  for (int64_t c = 0; c < channels; ++c)
    sample_plane(footprints, image + c * op.input.strides[1], output + c * op.output.strides[1], op.output.strides[2]);
}

}  // namespace

Kernel compile(const GridSampling& op, Memory& memory) {
  const int64_t points = op.grid.shape[1];
  const int64_t taps = element_count(Shape(op.grid.shape[2], op.sampler.width));
  const int64_t at_once = std::min({kMostPoints, kMostEntries / taps, ceil_div(points, memory.threads())});
  const int64_t parts = ceil_div(points, at_once);
  return [=, input = memory.floats(op.input), grid = memory.floats(op.grid), output = memory.floats(op.output)] {
    parallel_for(op.grid.shape[0] * parts, op.output.size(), [&](int64_t part) {
      const int64_t image = part / parts;
      const int64_t first = part % parts * at_once;
      sample(op, input + image * op.input.strides[0], grid + (image * points + first) * op.grid.shape[2],
             std::min(at_once, points - first), output + image * op.output.strides[0] + first * op.output.strides[2]);
    });
  };
}

}  // namespace tandem::cpu
