// Reductions and normalizations. A long row without gaps fills vectors by itself. Otherwise neighbouring rows take a
// lane each: in place where they lie side by side, as in a channels-last image, and else in a transposed copy.

#include "backends/cpu/kernel.h"

namespace tandem::cpu {
namespace {

/// Input and output, split into the axes that count rows and those that span one.
class Geometry {
 public:
  explicit Geometry(const Rows& rows) {
    const size_t split = rows.input.rank() - rows.inner_rank;
    const View output = rows.output.broadcast_to(rows.input.shape);
    outer_ = {axes_of(rows.input, 0, split), axes_of(output, 0, split)};
    inner_ = {axes_of(rows.input, split, output.rank()), axes_of(output, split, output.rank())};
    coalesce(outer_);
    coalesce(inner_);
    // Neighbours fill a vector's lanes, so a handful of them give way to the longest axis.
    constexpr int64_t kFewNeighbours = 8;
    if (neighbours() >= kFewNeighbours) return;
    const Shape& lengths = outer_[0].shape;
    std::vector<size_t> order = row_major_order(lengths.size());
    std::swap(order[std::ranges::max_element(lengths) - lengths.begin()], order.back());
    for (View& view : outer_) view = view.permuted(order);
  }

  // A side is 0 for the input and 1 for the output.
  const View& inner(size_t side) const { return inner_[side]; }
  int64_t length() const { return inner_[0].size(); }
  /// The rows along the innermost axis that counts them.
  int64_t neighbours() const { return outer_[0].shape.back(); }
  int64_t neighbour_step(size_t side) const { return outer_[side].strides.back(); }

  /// Calls `work(input_offset, output_offset, count, thread)` for bundles of at most `size` neighbours.
  template <class Work>
  void for_each_bundle(int64_t size, const Work& work) const {
    const int64_t bundles = ceil_div(neighbours(), size);
    const int64_t rows = outer_[0].size();
    parallel_shares(rows / neighbours() * bundles, rows * length(), [&](int64_t first, int64_t end, int thread) {
      for (int64_t i = first; i < end; ++i) {
        const int64_t skipped = i % bundles * size;
        const auto start = [&](const View& view) {
          return offset_at(view, view.rank() - 1, i / bundles) + skipped * view.strides.back();
        };
        work(start(outer_[0]), start(outer_[1]), std::min(size, neighbours() - skipped), thread);
      }
    });
  }

  /// Copies `count` rows of one side to the columns of a dense matrix, or back.
  void exchange(const Routines& routines, size_t side, float* rows, float* matrix, int64_t count) const {
    const View& row = inner_[side];
    const int64_t run = row.shape.back();
    for (int64_t part = 0; part < length() / run; ++part) {
      const Floats apart{rows + offset_at(row, row.rank() - 1, part), 0, row.strides.back(), neighbour_step(side)};
      const Floats together{matrix + part * run * count, 0, count};
      routines.copy(side == 0 ? apart : together, side == 0 ? together : apart, {1, run, count});
    }
  }

  /// How many rows make a task: whole vectors of them, with about a first-level cache of elements.
  int64_t bundle_size(int64_t lanes) const { return std::min(neighbours(), round_up(ceil_div(4096, length()), lanes)); }

 private:
  std::array<View, 2> outer_;
  std::array<View, 2> inner_;
};

Kernel compile_along(const Geometry& geometry, const RowWork& all, const Routines& routines) {
  return [=, &routines] {
    const View& row = geometry.inner(0);
    geometry.for_each_bundle(geometry.bundle_size(1), [&](int64_t from, int64_t to, int64_t count, int) {
      RowWork work = all;
      work.input = {all.input.data + from, geometry.neighbour_step(0), row.strides[0]};
      work.output = {all.output.data + to, geometry.neighbour_step(1), geometry.inner(1).strides[0]};
      work.extent = {count, row.size() / row.shape.back(), row.shape.back()};
      routines.work_on_rows(work);
    });
  };
}

Kernel compile_across(const Geometry& geometry, const RowWork& all, bool reduces, Memory& memory) {
  const int64_t size = geometry.bundle_size(memory.routines().lanes);
  const bool side_by_side = geometry.neighbour_step(0) == 1 && geometry.neighbour_step(1) == 1;
  const bool in_place = side_by_side && geometry.inner(0).rank() == 1;
  if (!in_place) memory.reserve_thread_scratch(size * geometry.length());
  return [=, &memory] {
    const Routines& routines = memory.routines();
    geometry.for_each_bundle(size, [&](int64_t from, int64_t to, int64_t count, int thread) {
      RowWork work{all.op, all.epsilon, true};
      work.input = {all.input.data + from, 0, geometry.inner(0).strides[0]};
      work.output = {all.output.data + to, 0, geometry.inner(1).strides[0]};
      work.extent = {1, geometry.length(), count};
      if (in_place) {
        routines.work_on_rows(work);
        return;
      }
      float* matrix = memory.thread_scratch(thread);
      geometry.exchange(routines, 0, work.input.data, matrix, count);
      work.input = work.output = {matrix, 0, count};
      routines.work_on_rows(work);
      if (reduces) {
        routines.copy({matrix}, {.data = all.output.data + to, .column = geometry.neighbour_step(1)}, {1, 1, count});
      } else {
        geometry.exchange(routines, 1, all.output.data + to, matrix, count);
      }
    });
  };
}

Kernel compile_rows(const Rows& rows, RowOp op, float epsilon, Memory& memory) {
  const Geometry geometry(rows);
  const RowWork all{op, epsilon, false, {memory.floats(rows.input)}, {memory.floats(rows.output)}};
  const bool reduces = op < RowOp::Softmax;
  const View& row = geometry.inner(0);
  const bool has_runs =
      row.rank() <= 2 && row.strides.back() == 1 && (reduces || geometry.inner(1).strides.back() == 1);
  const bool is_long = geometry.length() > 2 * memory.routines().lanes || geometry.neighbours() == 1;
  return has_runs && is_long ? compile_along(geometry, all, memory.routines())
                             : compile_across(geometry, all, reduces, memory);
}

Kernel compile_search(const Reduction& op, Memory& memory) {
  const Geometry geometry(op.rows);
  if (geometry.length() > std::numeric_limits<int32_t>::max())
    refuse("ArgMax and ArgMin take rows of up to 2^31 elements.");
  const int64_t size = geometry.bundle_size(memory.routines().lanes);
  memory.reserve_thread_scratch(size * geometry.length());
  return [=, &memory, sign = op.kind == Reduction::Kind::ArgMax ? 1.0F : -1.0F, last = op.last_index,
          input = memory.floats(op.rows.input), output = reinterpret_cast<int64_t*>(memory.address(op.rows.output))] {
    geometry.for_each_bundle(size, [&](int64_t from, int64_t to, int64_t count, int thread) {
      float* matrix = memory.thread_scratch(thread);
      geometry.exchange(memory.routines(), 0, input + from, matrix, count);
      memory.routines().find_extremes({matrix, 0, count}, {1, geometry.length(), count}, sign, last,
                                      {.data = output + to, .column = geometry.neighbour_step(1)});
    });
  };
}

}  // namespace

Kernel compile(const Reduction& op, Memory& memory) {
  const auto as = [&](RowOp row_op) { return compile_rows(op.rows, row_op, 0, memory); };
  switch (op.kind) {
    case Reduction::Kind::Sum: return as(RowOp::Sum);
    case Reduction::Kind::Mean: return as(RowOp::Mean);
    case Reduction::Kind::Max: return as(RowOp::Max);
    case Reduction::Kind::Min: return as(RowOp::Min);
    case Reduction::Kind::Prod: return as(RowOp::Prod);
    case Reduction::Kind::L1: return as(RowOp::L1);
    case Reduction::Kind::L2: return as(RowOp::L2);
    case Reduction::Kind::SumSquare: return as(RowOp::SumSquare);
    case Reduction::Kind::ArgMax:
    case Reduction::Kind::ArgMin: break;
  }
  return compile_search(op, memory);
}

Kernel compile(const Normalization& op, Memory& memory) {
  if (op.kind == Normalization::Kind::Standardize) return compile_rows(op.rows, RowOp::Standardize, op.epsilon, memory);
  return compile_rows(op.rows, op.kind == Normalization::Kind::Softmax ? RowOp::Softmax : RowOp::LogSoftmax, 0, memory);
}

}  // namespace tandem::cpu
