// The three transforms of Winograd's F(4x4, 3x3), from interpolation at 0, +-kNear, +-kFar and infinity.

#include "backends/cpu/simd/loops.h"

namespace tandem::cpu::TANDEM_INSTRUCTIONS {
namespace {

// Points nearer to 1 than the usual 1 and 2 cost the same and round several times less.
constexpr float kNear = 0.625F;
constexpr float kFar = 1.5F;
constexpr float kNear2 = kNear * kNear;
constexpr float kFar2 = kFar * kFar;

template <size_t count>
using Vectors = std::array<Vector, count>;

Vectors<6> transform_inputs(const Vectors<6>& d) {
  const Vector near_even = d[4] - kFar2 * d[2];
  const Vector near_odd = d[3] - kFar2 * d[1];
  const Vector far_even = d[4] - kNear2 * d[2];
  const Vector far_odd = d[3] - kNear2 * d[1];
  return {d[4] - (kNear2 + kFar2) * d[2] + kNear2 * kFar2 * d[0],
          near_even + kNear * near_odd,
          near_even - kNear * near_odd,
          far_even + kFar * far_odd,
          far_even - kFar * far_odd,
          d[5] - (kNear2 + kFar2) * d[3] + kNear2 * kFar2 * d[1]};
}

/// The weights are transformed again and again, so their divisors wait for the sums.
Vectors<6> transform_taps(const Vectors<3>& g) {
  const Vector near_even = g[0] + kNear2 * g[2];
  const Vector far_even = g[0] + kFar2 * g[2];
  return {g[0], near_even + kNear * g[1], near_even - kNear * g[1], far_even + kFar * g[1], far_even - kFar * g[1],
          g[2]};
}

Vectors<4> transform_sums(const Vectors<6>& m) {
  constexpr float kZeroShare = 1 / (kNear2 * kFar2);
  constexpr float kNearShare = 1 / (2 * kNear2 * (kNear2 - kFar2));
  constexpr float kFarShare = 1 / (2 * kFar2 * (kFar2 - kNear2));
  const Vector near_even = m[1] + m[2];
  const Vector near_odd = m[1] - m[2];
  const Vector far_even = m[3] + m[4];
  const Vector far_odd = m[3] - m[4];
  return {kZeroShare * m[0] + kNearShare * near_even + kFarShare * far_even,
          kNearShare * kNear * near_odd + kFarShare * kFar * far_odd,
          kNearShare * kNear2 * near_even + kFarShare * kFar2 * far_even,
          m[5] + kNearShare * kNear2 * kNear * near_odd + kFarShare * kFar2 * kFar * far_odd};
}

/// Applies a transform of one axis along the rows of a square, and then along its columns.
template <size_t from, size_t to, class Read, class Write>
TANDEM_INLINE void transform_square(Vectors<to> (&transform)(const Vectors<from>&), const Read& read,
                                    const Write& write) {
  std::array<Vectors<to>, from> rows;
  unrolled<from>([&](auto y) {
    Vectors<from> row;
    unrolled<from>([&](auto x) { row[x] = read(y, x); });
    rows[y] = transform(row);
  });
  unrolled<to>([&](auto x) {
    Vectors<from> column;
    unrolled<from>([&](auto y) { column[y] = rows[y][x]; });
    const Vectors<to> result = transform(column);
    unrolled<to>([&](auto y) { write(y, x, result[y]); });
  });
}

}  // namespace

[[gnu::flatten]] void spread_weights(Strided<const float> taps, int64_t count, Floats points) {
  for (int64_t at = 0; at < count; at += kLanes) {
    unrolled<9>([&](auto tap) { __builtin_prefetch(taps.at(tap, 0) + at + int64_t{16} * kLanes); });
    transform_square(
        transform_taps, [&](int y, int x) { return Whole::load(taps.at(3 * y + x, 0) + at); },
        [&](int y, int x, Vector value) { Whole::store(points.at(6 * y + x, 0) + at, value); });
  }
}

[[gnu::flatten]] void spread_inputs(Floats image, Extent extent, int64_t top, int64_t left, int64_t tiles,
                                    Floats points) {
  for (int64_t tile = 0; tile < tiles; ++tile, left += 4) {
    const auto spread = [&](const auto& exists) {
      for_each_vector(extent.columns, [&](int64_t at, auto lanes) {
        transform_square(
            transform_inputs,
            [&](int y, int x) {
              return exists(top + y, left + x) ? lanes.load(image.at(top + y, left + x) + at) : Vector{};
            },
            [&](int y, int x, Vector value) { Whole::store(points.at(6 * y + x, tile) + at, value); });
      });
    };
    const auto is_inside = [&](int64_t y, int64_t x) {
      return y >= 0 && y < extent.planes && x >= 0 && x < extent.rows;
    };
    if (is_inside(top, left) && is_inside(top + 5, left + 5)) {
      spread([](auto...) { return true; });
    } else {
      spread(is_inside);
    }
  }
}

[[gnu::flatten]] void gather_sums(Floats points, Extent extent, std::array<Destination, 4> lines) {
  for (int64_t left = 0; left < extent.rows; left += 4) {
    for_each_vector(extent.columns, [&](int64_t at, auto lanes) {
      const Vector bias = lines[0].bias ? lanes.load(lines[0].bias + at) : Vector{};
      transform_square(
          transform_sums, [&](int y, int x) { return Whole::load(points.at(6 * y + x, left / 4) + at); },
          [&](int y, int x, Vector sums) {
            if (y < extent.planes && left + x < extent.rows) deliver(lines[y], left + x, at, lanes, sums + bias);
          });
    });
  }
}

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
