// Reductions and normalizations, each written once for two kinds of group: a column to each lane, or one plane over
// all.

#include "backends/cpu/simd/functions.h"
#include "backends/cpu/simd/loops.h"

namespace tandem::cpu::TANDEM_INSTRUCTIONS {
namespace {

/// Neighbouring columns, each a group of its own.
template <class Lanes>
struct Columns {
  /// Calls `visit(input, output, lanes)` with the address of each vector.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int64_t row = 0; row < size; ++row) visit(input.at(0, row), output.at(0, row), lanes);
  }
  static Vector across_lanes(Vector totals, const auto& /*join*/) { return totals; }
  void store_total(Vector totals) const { lanes.store(output.data, totals); }

  Floats input;
  Floats output;
  int64_t size;
  Lanes lanes;
};

/// One group.
struct Plane {
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int64_t row = 0; row < extent.rows; ++row) {
      for_each_vector(extent.columns,
                      [&](int64_t at, auto lanes) { visit(input.at(0, row) + at, output.at(0, row) + at, lanes); });
    }
  }

  template <int distance = kLanes / 2>
  static Vector across_lanes(Vector totals, const auto& join) {
    totals = join(totals, shuffle(totals, totals, [](int i) { return i ^ distance; }));
    if constexpr (distance > 1) return across_lanes<distance / 2>(totals, join);
    return totals;
  }
  void store_total(Vector totals) const { *output.data = totals[0]; }

  Floats input;
  Floats output;
  int64_t size;
  Extent extent;
};

constexpr auto kAdd = [](Vector a, Vector b) { return a + b; };
constexpr auto kItself = [](Vector x, auto...) { return x; };

/// The `join` of `term(x, output, lanes)` over each group. It goes in batches, or a long sum would lose its small
/// terms.
template <class Group, class Join, class Term>
TANDEM_INLINE Vector fold(const Group& group, float neutral, const Join& join, const Term& term) {
  constexpr uint32_t kBatch = 128;
  Vector small = splat(neutral);
  Vector medium = small;
  Vector large = small;
  uint32_t count = 0;
  group.for_each([&](const float* from, float* to, auto lanes) {
    small = join(small, lanes.select(term(lanes.load(from), to, lanes), splat(neutral)));
    if (++count % kBatch != 0) return;
    medium = join(medium, std::exchange(small, splat(neutral)));
    if (count % (kBatch * kBatch) == 0) large = join(large, std::exchange(medium, splat(neutral)));
  });
  return group.across_lanes(join(large, join(medium, small)), join);
}

template <class Group>
TANDEM_INLINE Vector reduce(const Group& group, RowOp op) {
  switch (op) {
    case RowOp::Max: return fold(group, -kInfinity, [](Vector a, Vector b) { return max(a, b); }, kItself);
    case RowOp::Min: return fold(group, kInfinity, [](Vector a, Vector b) { return min(a, b); }, kItself);
    case RowOp::Prod: return fold(group, 1, [](Vector a, Vector b) { return a * b; }, kItself);
    case RowOp::L1: return fold(group, 0, kAdd, [](Vector x, auto...) { return abs(x); });
    case RowOp::L2:
    case RowOp::SumSquare: {
      const Vector squares = fold(group, 0, kAdd, [](Vector x, auto...) { return x * x; });
      return op == RowOp::L2 ? sqrt(squares) : squares;
    }
    default: return fold(group, 0, kAdd, kItself) / static_cast<float>(op == RowOp::Mean ? group.size : 1);
  }
}

template <class Group>
TANDEM_INLINE void standardize(const Group& group, float epsilon) {
  const auto size = static_cast<float>(group.size);
  const Vector mean = fold(group, 0, kAdd, kItself) / size;
  const Vector squares = fold(group, 0, kAdd, [&](Vector x, auto...) { return (x - mean) * (x - mean); });
  const Vector scale = 1 / sqrt(squares / size + epsilon);
  group.for_each([&](const float* from, float* to, auto lanes) { lanes.store(to, (lanes.load(from) - mean) * scale); });
}

template <class Group>
TANDEM_INLINE void softmax(const Group& group, bool logarithm) {
  const Vector largest = fold(group, -kInfinity, [](Vector a, Vector b) { return a < b ? b : a; }, kItself);
  const Vector sum = fold(group, 0, kAdd, [&](Vector x, float* to, auto lanes) {
    const Vector power = exp_of_moderate(x - largest);
    lanes.store(to, logarithm ? x - largest : power);
    return power;
  });
  const Vector scale = logarithm ? splat(1) : 1 / sum;
  const Vector shift = logarithm ? -log(sum) : Vector{};
  group.for_each([&](const float*, float* to, auto lanes) { lanes.store(to, lanes.load(to) * scale + shift); });
}

template <class Group>
[[gnu::flatten, gnu::noinline]] void work_on(const Group group, RowOp op, float epsilon) {
  if (op == RowOp::Standardize) {
    standardize(group, epsilon);
  } else if (op == RowOp::Softmax || op == RowOp::LogSoftmax) {
    softmax(group, op == RowOp::LogSoftmax);
  } else {
    group.store_total(reduce(group, op));
  }
}

}  // namespace

void work_on_rows(const RowWork& work) {
  const Extent& extent = work.extent;
  for (int64_t plane = 0; plane < extent.planes; ++plane) {
    const auto from = [&](const Floats& all, int64_t column) { return Floats{all.at(plane, 0) + column, 0, all.row}; };
    if (!work.by_column) {
      work_on(Plane{from(work.input, 0), from(work.output, 0), extent.rows * extent.columns, extent}, work.op,
              work.epsilon);
      continue;
    }
    for_each_vector(extent.columns, [&]<class Lanes>(int64_t at, Lanes lanes) {
      work_on(Columns<Lanes>{from(work.input, at), from(work.output, at), extent.rows, lanes}, work.op, work.epsilon);
    });
  }
}

void find_extremes(const Floats& input, Extent extent, float sign, bool last, const Strided<int64_t>& output) {
  for_each_vector(extent.columns, [&](int64_t at, auto lanes) {
    Vector best = sign * lanes.load(input.data + at);
    Integers rows{};
    for (int32_t row = 1; row < extent.rows; ++row) {
      const Vector x = sign * lanes.load(input.at(0, row) + at);
      const Integers wins = last ? x >= best : x > best;
      best = wins ? x : best;
      rows = wins ? row : rows;
    }
    for (int64_t i = 0; i < std::min<int64_t>(kLanes, extent.columns - at); ++i)
      output.data[(at + i) * output.column] = rows[i];
  });
}

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
