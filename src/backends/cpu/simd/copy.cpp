// Copies between layouts, with whole vectors wherever either side has neighbours to fill them.

#include "backends/cpu/simd/loops.h"

namespace tandem::cpu::TANDEM_INSTRUCTIONS {
namespace {

/// Copies one plane. The arguments are values, so that no store can alias them.
using PlaneCopy = void (*)(Floats from, Floats to, int64_t rows, int64_t columns);

/// `read(row, column, lanes)` gives a vector of the source.
template <class Read>
TANDEM_INLINE void write_rows(Floats from, Floats to, int64_t rows, int64_t columns, const Read& read) {
  for (int64_t row = 0; row < rows; ++row) {
    for_each_vector(columns,
                    [&](int64_t at, auto lanes) { lanes.store(to.at(0, row) + at, read(from.at(0, row), at, lanes)); });
  }
}

[[gnu::flatten]] void copy_rows(Floats from, Floats to, int64_t rows, int64_t columns) {
  write_rows(from, to, rows, columns, [](const float* row, int64_t at, auto lanes) { return lanes.load(row + at); });
}

[[gnu::flatten]] void fill_rows(Floats from, Floats to, int64_t rows, int64_t columns) {
  write_rows(from, to, rows, columns, [](const float* row, auto...) { return splat(*row); });
}

[[gnu::flatten]] void copy_every_other(Floats from, Floats to, int64_t rows, int64_t columns) {
  write_rows(from, to, rows, columns, [=](const float* row, int64_t at, auto) {
    const int64_t left = 2 * (columns - at) - 1;
    return shuffle(Part(left).load(row + 2 * at), Part(left - kLanes).load(row + 2 * at + kLanes),
                   [](int i) { return 2 * i; });
  });
}

void copy_elements(Floats from, Floats to, int64_t rows, int64_t columns) {
  if (columns < 8 && columns < rows) {
    std::swap(rows, columns);
    std::swap(from.row, from.column);
    std::swap(to.row, to.column);
  }
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t at = 0; at < columns; ++at) to.at(0, row)[at * to.column] = from.at(0, row)[at * from.column];
  }
}

/// Swaps the blocks off the diagonal, at every scale from `size` down.
template <int size = kLanes / 2>
TANDEM_INLINE void transpose_square(std::array<Vector, kLanes>& square) {
  unrolled<kLanes>([&](auto row) {
    if constexpr ((row & size) == 0) {
      const Vector upper = square[row];
      const Vector lower = square[row + size];
      square[row] = shuffle(upper, lower, [](int i) { return (i & size) == 0 ? i : kLanes + i - size; });
      square[row + size] = shuffle(upper, lower, [](int i) { return (i & size) == 0 ? i + size : kLanes + i; });
    }
  });
  if constexpr (size > 1) transpose_square<size / 2>(square);
}

/// The source's rows and the target's columns have the stride 1.
[[gnu::flatten]] void transpose(Floats from, Floats to, int64_t rows, int64_t columns) {
  for_each_vector(rows, [&](int64_t row, auto down) {
    for_each_vector(columns, [&](int64_t column, auto across) {
      std::array<Vector, kLanes> square;
      unrolled<kLanes>([&](auto i) {
        const bool exists = std::is_same_v<decltype(across), Whole> || column + i < columns;
        square[i] = exists ? down.load(from.data + (column + i) * from.column + row) : Vector{};
      });
      transpose_square(square);
      unrolled<kLanes>([&](auto i) {
        if (std::is_same_v<decltype(down), Whole> || row + i < rows)
          across.store(to.at(0, row + i) + column, square[i]);
      });
    });
  });
}

/// Lane i of the result is element `Source()(i)` of the vectors in a row.
template <class Source, size_t count>
TANDEM_INLINE Vector pick(const std::array<Vector, count>& vectors, Source /*source*/) {
  Vector picked = shuffle(vectors[0], vectors[1], [](int i) { return Source()(i) % (2 * kLanes); });
  unrolled<count - 2>([&](auto v) {
    constexpr int kNext = decltype(v)::value + 2;
    picked = shuffle(picked, vectors[kNext],
                     [](int i) { return Source()(i) / kLanes == kNext ? kLanes + Source()(i) % kLanes : i; });
  });
  return picked;
}

/// The `index`th vector of a run of `size` floats, where a Whole stands for a run of whole vectors.
Whole piece(Whole /*run*/, int64_t /*size*/, int64_t /*index*/) { return {}; }
Part piece(Part /*run*/, int64_t size, int64_t index) { return Part(size - index * kLanes); }

/// A transposition to a few columns without gaps: planes of colour to pixels, or a shuffle of channels.
template <int columns>
[[gnu::flatten]] void interleave(Floats from, Floats to, int64_t rows, int64_t /*columns*/) {
  for_each_vector(rows, [&](int64_t row, auto lanes) {
    std::array<Vector, columns> parts;
    unrolled<columns>([&](auto c) { parts[c] = lanes.load(from.data + c * from.column + row); });
    unrolled<columns>([&](auto v) {
      constexpr int kFirst = decltype(v)::value * kLanes;
      const Vector mixed = pick(parts, [](int i) { return (kFirst + i) % columns * kLanes + (kFirst + i) / columns; });
      piece(lanes, (rows - row) * columns, v).store(to.data + row * columns + kFirst, mixed);
    });
  });
}

/// The reverse.
template <int rows>
[[gnu::flatten]] void separate(Floats from, Floats to, int64_t /*rows*/, int64_t columns) {
  for_each_vector(columns, [&](int64_t column, auto lanes) {
    std::array<Vector, rows> mixed;
    unrolled<rows>([&](auto v) {
      mixed[v] = piece(lanes, (columns - column) * rows, v).load(from.data + column * rows + v * kLanes);
    });
    unrolled<rows>([&](auto r) {
      constexpr int kRow = decltype(r)::value;
      lanes.store(to.at(0, kRow) + column, pick(mixed, [](int i) { return i * rows + kRow; }));
    });
  });
}

PlaneCopy choose(const Floats& from, const Floats& to, Extent extent) {
  if (to.column != 1) return copy_elements;
  if (from.column == 1) return copy_rows;
  if (from.column == 0) return fill_rows;
  if (from.row != 1 || extent.rows == 1) return from.column == 2 ? copy_every_other : copy_elements;
  if (extent.columns >= 2 && extent.columns <= 4 && to.row == extent.columns)
    return std::array<PlaneCopy, 3>{interleave<2>, interleave<3>, interleave<4>}[extent.columns - 2];
  if (extent.rows <= 4 && from.column == extent.rows)
    return std::array<PlaneCopy, 3>{separate<2>, separate<3>, separate<4>}[extent.rows - 2];
  return transpose;
}

}  // namespace

void copy(const Floats& from, const Floats& to, Extent extent) {
  Floats source = from;
  Floats target = to;
  const auto swap_axes = [&](int64_t Extent::* a, int64_t Extent::* b, int64_t Floats::* x, int64_t Floats::* y) {
    std::swap(extent.*a, extent.*b);
    std::swap(source.*x, source.*y);
    std::swap(target.*x, target.*y);
  };
  if (extent.rows == 1) swap_axes(&Extent::planes, &Extent::rows, &Floats::plane, &Floats::row);
  if (extent.columns == 1 || (target.column != 1 && target.row == 1))
    swap_axes(&Extent::rows, &Extent::columns, &Floats::row, &Floats::column);
  if (source.row == source.column * extent.columns && target.row == target.column * extent.columns)
    extent.columns *= std::exchange(extent.rows, 1);

  const PlaneCopy copy_plane = choose(source, target, extent);
  for (int64_t plane = 0; plane < extent.planes; ++plane) {
    copy_plane({source.at(plane, 0), 0, source.row, source.column}, {target.at(plane, 0), 0, target.row, target.column},
               extent.rows, extent.columns);
  }
}

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
