#include "backends/cpu/simd/loops.h"

namespace tandem::cpu::TANDEM_INSTRUCTIONS {
namespace {

/// One float, for columns that have no neighbours.
struct Single {
  static float load(const float* from) { return *from; }
  static void store(float* to, float value) { *to = value; }
};

/// A `known_width` of 0 stands for any.
template <int known_width>
[[gnu::flatten]] void blend_rows(const Blend blend) {
  const int64_t width = known_width > 0 ? known_width : blend.width;
  const auto& [planes, rows, columns] = blend.extent;
  const auto mix = [&](int64_t plane, int64_t row, int64_t from, int64_t to, auto lanes) {
    const auto term = [&](int64_t tap) {
      return blend.weights[tap] * lanes.load(blend.input.at(plane, blend.sources[tap]) + from);
    };
    auto sum = term(row * width);
    for (int64_t tap = 1; tap < width; ++tap) sum += term(row * width + tap);
    lanes.store(blend.output.at(plane, row) + to, sum);
  };

  for (int64_t plane = 0; plane < planes; ++plane) {
    if (columns > 1 && blend.input.column == 1 && blend.output.column == 1) {
      for (int64_t row = 0; row < rows; ++row)
        for_each_vector(columns, [&](int64_t at, auto lanes) { mix(plane, row, at, at, lanes); });
      continue;
    }
    for (int64_t at = 0; at < columns; ++at) {
      for (int64_t row = 0; row < rows; ++row)
        mix(plane, row, at * blend.input.column, at * blend.output.column, Single());
    }
  }
}

}  // namespace

void blend(const Blend& blend) {
  auto* run = blend_rows<0>;
  if (blend.width == 1) run = blend_rows<1>;
  if (blend.width == 2) run = blend_rows<2>;
  run(blend);
}

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
