// A tile of pixels along the line stays in registers, one vector of channels at a time. For the usual windows each
// input is loaded once and serves all the pixels that see it.

#include <tuple>

#include "backends/cpu/simd/loops.h"

namespace tandem::cpu::TANDEM_INSTRUCTIONS {
namespace {

constexpr int kPixels = 8;

/// The output's columns `first`, `first + spacing` and so on.
struct Tile {
  int64_t first;
  int64_t spacing;
  int64_t count;
};

using Sums = std::array<Vector, kPixels>;

/// Adds one row of `taps` weights, which slides by `stride` over inputs that are `spacing` columns apart.
template <int taps, int stride, bool at_edge, class Lanes>
TANDEM_INLINE void add_taps(const DepthwiseLine& line, const float* row, int64_t column, int64_t spacing,
                            const float* weights, int64_t tap_step, Lanes lanes, Sums& sums) {
  std::array<Vector, taps> factors;
  unrolled<taps>([&](auto tap) { factors[tap] = Whole::load(weights + tap * tap_step); });
  int64_t offset = column * line.pixel_step;
  unrolled<(kPixels - 1) * stride + taps>([&](auto i) {
    if (!at_edge || static_cast<uint64_t>(column) < static_cast<uint64_t>(line.width.inputs)) {
      const Vector input = lanes.load(row + offset);
      unrolled<kPixels>([&](auto p) {
        constexpr int kTap = decltype(i)::value - decltype(p)::value * stride;
        if constexpr (kTap >= 0 && kTap < taps) sums[p] += input * factors[kTap];
      });
    }
    column += spacing;
    offset += spacing * line.pixel_step;
  });
}

/// With one tap at a time, it takes any window.
template <int taps, int stride, bool at_edge, class Lanes>
[[gnu::flatten, gnu::noinline]] void convolve_tile(const DepthwiseLine& __restrict line, Tile tile,
                                                   int64_t first_channel, int64_t end_channel, Lanes lanes) {
  const auto& [depth, height, width] = std::tie(line.depth, line.height, line.width);
  const int64_t tap_step = (line.channels + kLanes - 1) / kLanes * kLanes;
  const int64_t column = tile.first * width.stride - width.pad;
  const int64_t spacing = taps == 1 ? width.stride : tile.spacing;

  for (int64_t channel = first_channel; channel < end_channel; channel += kLanes) {
    const Vector bias = line.destination.bias ? lanes.load(line.destination.bias + channel) : Vector{};
    Sums sums;
    unrolled<kPixels>([&](auto p) { sums[p] = bias; });
    for (int64_t d = 0; d < depth.count; ++d) {
      const float* row = line.image + (depth.first + d * depth.step + channel);
      const int64_t kernel_row = (depth.skipped + d) * line.kernel_height + height.skipped;
      const float* weights = line.weights + kernel_row * width.kernel * tap_step + channel;
      for (int64_t h = 0; h < height.count; ++h) {
        for (int64_t tap = 0; tap < (taps == 1 ? width.kernel : 1); ++tap, weights += taps * tap_step) {
          add_taps<taps, stride, at_edge>(line, row + height.at(h), column + tap * width.dilation, spacing, weights,
                                          tap_step, lanes, sums);
        }
      }
    }
    unrolled<kPixels>([&](auto p) {
      if (!at_edge || p < tile.count) deliver(line.destination, tile.first + p * tile.spacing, channel, lanes, sums[p]);
    });
  }
}

template <int taps, int stride>
void convolve_line(const DepthwiseLine& line) {
  const Slide& width = line.width;
  // Pixels that are a dilation apart share their inputs, as neighbours do without one.
  const int64_t spacing = taps == 1 ? 1 : width.dilation;
  const int64_t whole = line.channels / kLanes * kLanes;
  for (int64_t phase = 0; phase < std::min(spacing, width.outputs); ++phase) {
    int64_t left = (width.outputs - phase + spacing - 1) / spacing;
    for (int64_t first = phase; left > 0; first += kPixels * spacing, left -= kPixels) {
      const Tile tile{first, spacing, std::min<int64_t>(left, kPixels)};
      const int64_t last_tap = (first + (kPixels - 1) * spacing) * width.stride + (width.kernel - 1) * width.dilation;
      if (left >= kPixels && first * width.stride >= width.pad && last_tap - width.pad < width.inputs) {
        convolve_tile<taps, stride, false>(line, tile, 0, whole, Whole());
      } else {
        convolve_tile<taps, stride, true>(line, tile, 0, whole, Whole());
      }
      if (whole < line.channels)
        convolve_tile<taps, stride, true>(line, tile, whole, line.channels, Part(line.channels - whole));
    }
  }
}

}  // namespace

void convolve_depthwise(const DepthwiseLine& line) {
  const auto is = [&width = line.width](int taps, int stride) {
    return width.kernel == taps && width.stride == stride && (stride == 1 || width.dilation == 1);
  };
  auto* convolve = convolve_line<1, 1>;
  if (is(3, 1)) convolve = convolve_line<3, 1>;
  if (is(3, 2)) convolve = convolve_line<3, 2>;
  if (is(5, 1)) convolve = convolve_line<5, 1>;
  if (is(5, 2)) convolve = convolve_line<5, 2>;
  if (is(7, 1)) convolve = convolve_line<7, 1>;
  convolve(line);
}

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
