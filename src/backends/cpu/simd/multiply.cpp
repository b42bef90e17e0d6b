// A tile of pixels by vectors of output channels stays in registers. Each step broadcasts one input of each pixel
// against one row of the panel.

#include "backends/cpu/simd/loops.h"

namespace tandem::cpu::TANDEM_INSTRUCTIONS {
namespace {

constexpr int kCacheLine = 16;

/// Walks through what is upcoming, a little in every step.
struct Prefetcher {
  const float* next;
  int64_t stride;

  void step() {
    __builtin_prefetch(next, 0, 2);
    next += stride;
  }
};

template <int pixels, int vectors, class Lanes>
TANDEM_INLINE void multiply_tile(const PanelProduct& product, int64_t first, Lanes last, Prefetcher& prefetcher) {
  const Destination& to = product.destination;
  std::array<std::array<Vector, vectors>, pixels> sums;
  // Calls `visit(sum, address, lanes)`, with the sum's address among rows that are `step` apart.
  const auto for_each_sum = [&](auto* row, int64_t step, const auto& visit) {
    row += first * step;
    unrolled<pixels>([&](auto p) {
      unrolled<vectors - 1>([&](auto v) { visit(sums[p][v], row + v * kLanes, Whole()); });
      visit(sums[p].back(), row + (vectors - 1) * kLanes, last);
      row += step;
    });
  };
  if (product.lookahead > 0) {
    const auto fetch = [](Vector&, const float* at, auto) { __builtin_prefetch(at, 0, 2); };
    for_each_sum(to.output + product.lookahead * to.output_step, to.output_step, fetch);
    if (to.residual) for_each_sum(to.residual + product.lookahead * to.residual_step, to.residual_step, fetch);
  }
  const auto load = [](Vector& sum, const float* from, auto lanes) { sum = lanes.load(from); };
  if (product.continues) {
    for_each_sum(to.output, to.output_step, load);
  } else if (to.bias) {
    for_each_sum(to.bias, 0, load);
  } else {
    for_each_sum(to.output, 0, [](Vector& sum, auto...) { sum = Vector{}; });
  }

  std::array<const float*, pixels> windows;
  unrolled<pixels>([&](auto p) { windows[p] = product.input + product.windows[first + p]; });
  const float* weights = product.weights;
  for (const Run run : product.runs) {
    int64_t at = run.first;
    do {
      prefetcher.step();
      std::array<Vector, vectors> row;
      unrolled<vectors>([&](auto v) { row[v] = Whole::load(weights + v * kLanes); });
      weights += int64_t{vectors} * kLanes;
      unrolled<pixels>([&](auto p) {
        const Vector input = splat(windows[p][at]);
        unrolled<vectors>([&](auto v) { sums[p][v] += input * row[v]; });
      });
    } while (++at != run.end);
  }

  if (to.residual)
    for_each_sum(to.residual, to.residual_step,
                 [](Vector& sum, const float* from, auto lanes) { sum += lanes.load(from); });
  if (to.is_bounded())
    for_each_sum(to.output, 0, [&](Vector& sum, auto...) { sum = clamp(sum, splat(to.low), splat(to.high)); });
  for_each_sum(to.output, to.output_step, [](Vector sum, float* output, auto lanes) { lanes.store(output, sum); });
}

template <int pixels, int vectors>
[[gnu::flatten, gnu::noinline]] void multiply_tiles(const PanelProduct& __restrict product, int64_t first, int64_t end,
                                                    Prefetcher& shared) {
  Prefetcher prefetcher = shared;
  const Part last(product.columns - int64_t{vectors - 1} * kLanes);
  for (; first < end; first += pixels) multiply_tile<pixels, vectors>(product, first, last, prefetcher);
  shared = prefetcher;
}

template <int vectors>
void multiply_panel(const PanelProduct& product) {
  // More pixels would run out of registers for their addresses.
  constexpr int kMostPixels = std::min(8, kRegisters * 3 / 4 / vectors);
  static constexpr auto kTiles = []<int... i>(std::integer_sequence<int, i...>) {
    return std::array{multiply_tiles<i + 1, vectors>...};
  }(std::make_integer_sequence<int, kMostPixels>());

  const int64_t pixels = std::ssize(product.windows);
  const int64_t tiles = (pixels + kMostPixels - 1) / kMostPixels;
  // The tiles share the fetching, so that it runs beside the arithmetic instead of ahead of it.
  Prefetcher prefetcher{product.upcoming, std::min<int64_t>(kCacheLine, (product.upcoming_floats + tiles - 1) / tiles)};
  // A small tile cannot hide the latency of its sums, so what is left over is spread.
  const int64_t fewest = pixels / tiles;
  const int64_t in_larger = pixels % tiles * (fewest + 1);
  if (in_larger > 0) kTiles[fewest](product, 0, in_larger, prefetcher);
  kTiles[fewest - 1](product, in_larger, pixels, prefetcher);
}

}  // namespace

void multiply(const PanelProduct& product) {
  unrolled<kPanelVectors>([&](auto v) {
    if ((product.columns - 1) / kLanes == v) multiply_panel<v + 1>(product);
  });
}

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
