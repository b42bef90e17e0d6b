// A tile of pixels by vectors of output channels stays in registers. Each step broadcasts one input of each pixel
// against one row of the panel.

#include "backends/cpu/simd/loops.h"

namespace tandem::cpu::TANDEM_INSTRUCTIONS {
namespace {

constexpr int kCacheLine = 16;

template <int pixels, int vectors>
[[gnu::flatten, gnu::noinline]] const float* multiply_tile(const PanelProduct& product, int64_t first,
                                                           const float* upcoming, int64_t upcoming_step) {
  const Part last(product.columns - int64_t{vectors - 1} * kLanes);
  std::array<std::array<Vector, vectors>, pixels> sums;
  const auto for_each_sum = [&](const auto& visit) {
    unrolled<pixels>([&](auto p) {
      unrolled<vectors - 1>([&](auto v) { visit(sums[p][v], first + p, v * kLanes, Whole()); });
      visit(sums[p].back(), first + p, (vectors - 1) * kLanes, last);
    });
  };

  if (const Destination& to = product.destination; product.continues) {
    for_each_sum([&](Vector& sum, int64_t pixel, int at, auto lanes) {
      sum = lanes.load(to.output + pixel * to.output_step + at);
    });
  } else if (to.bias) {
    for_each_sum([&](Vector& sum, int64_t, int at, auto lanes) { sum = lanes.load(to.bias + at); });
  } else {
    for_each_sum([](Vector& sum, auto...) { sum = Vector{}; });
  }

  std::array<const float*, pixels> windows;
  unrolled<pixels>([&](auto p) { windows[p] = product.input + product.windows[first + p]; });
  const float* weights = product.weights;
  for (const Run run : product.runs) {
    for (int64_t at = run.first; at != run.end; ++at) {
      __builtin_prefetch(upcoming, 0, 2);
      upcoming += upcoming_step;
      std::array<Vector, vectors> row;
      unrolled<vectors>([&](auto v) { row[v] = Whole::load(weights + v * kLanes); });
      weights += int64_t{vectors} * kLanes;
      unrolled<pixels>([&](auto p) {
        const Vector input = splat(windows[p][at]);
        unrolled<vectors>([&](auto v) { sums[p][v] += input * row[v]; });
      });
    }
  }

  const Destination to = product.destination;
  for_each_sum([&](Vector sum, int64_t pixel, int at, auto lanes) { deliver(to, pixel, at, lanes, sum); });
  return upcoming;
}

template <int vectors>
void multiply_panel(const PanelProduct& product) {
  // More pixels would run out of registers for their addresses.
  constexpr int kMostPixels = std::min(8, kRegisters * 3 / 4 / vectors);
  static constexpr auto kTiles = []<int... i>(std::integer_sequence<int, i...>) {
    return std::array{multiply_tile<i + 1, vectors>...};
  }(std::make_integer_sequence<int, kMostPixels>());

  const int64_t pixels = std::ssize(product.windows);
  const int64_t tiles = (pixels + kMostPixels - 1) / kMostPixels;
  // The tiles share the fetching, so that it runs beside the arithmetic instead of ahead of it.
  const int64_t step = std::min<int64_t>(kCacheLine, (int64_t{vectors} * kLanes + tiles - 1) / tiles);
  const float* upcoming = product.upcoming;
  // A small tile cannot hide the latency of its sums, so what is left over is spread.
  const int64_t fewest = pixels / tiles;
  const int64_t larger = pixels % tiles;
  for (int64_t tile = 0, first = 0; tile < tiles; ++tile) {
    const int64_t count = fewest + (tile < larger ? 1 : 0);
    upcoming = kTiles[count - 1](product, first, upcoming, step);
    first += count;
  }
}

}  // namespace

void multiply(const PanelProduct& product) {
  unrolled<kPanelVectors>([&](auto v) {
    if ((product.columns - 1) / kLanes == v) multiply_panel<v + 1>(product);
  });
}

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
