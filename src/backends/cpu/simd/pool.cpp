#include "backends/cpu/simd/loops.h"

namespace tandem::cpu::TANDEM_INSTRUCTIONS {
namespace {

/// Several vectors of channels at once hide the latency of each.
template <bool is_max, int vectors, class Lanes>
TANDEM_INLINE void pool_channels(const PoolLine& line, const Span& width, int64_t channel, Lanes lanes, float share,
                                 float* pixel) {
  std::array<Vector, vectors> totals;
  // As in the reference, a window that misses the input gives the lowest finite number.
  const bool is_empty = line.depth.count * line.height.count * width.count == 0;
  const float least = is_empty ? std::numeric_limits<float>::lowest() : -std::numeric_limits<float>::infinity();
  unrolled<vectors>([&](auto v) { totals[v] = splat(is_max ? least : 0); });
  for (int64_t d = 0; d < line.depth.count; ++d) {
    for (int64_t h = 0; h < line.height.count; ++h) {
      int64_t tap = line.depth.first + d * line.depth.step + line.height.at(h) + width.first;
      for (int64_t w = 0; w < width.count; ++w, tap += width.step) {
        unrolled<vectors>([&](auto v) {
          const Vector x = lanes.load(line.image + tap + channel + v * kLanes);
          if constexpr (is_max) {
            totals[v] = totals[v] < x ? x : totals[v];
          } else {
            totals[v] += x;
          }
        });
      }
    }
  }
  unrolled<vectors>([&](auto v) { lanes.store(pixel + channel + v * kLanes, is_max ? totals[v] : totals[v] * share); });
}

template <bool is_max>
[[gnu::flatten]] void pool_line(const PoolLine line) {
  constexpr int64_t kMany = int64_t{4} * kLanes;
  const auto count = line.op == PoolOp::Average ? &Span::count : &Span::padded_count;
  float* pixel = line.output;
  for (const Span width : line.widths) {
    const float share = 1 / static_cast<float>(line.depth.*count * line.height.*count * width.*count);
    int64_t done = 0;
    for (; done + kMany <= line.channels; done += kMany)
      pool_channels<is_max, 4>(line, width, done, Whole(), share, pixel);
    for_each_vector(line.channels - done, [&](int64_t at, auto lanes) {
      pool_channels<is_max, 1>(line, width, done + at, lanes, share, pixel);
    });
    pixel += line.output_step;
  }
}

}  // namespace

void pool(const PoolLine& line) { (line.op == PoolOp::Max ? pool_line<true> : pool_line<false>)(line); }

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
