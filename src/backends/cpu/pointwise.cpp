// Element-wise work in tiles of three axes. An operand that the routines cannot read in place, being transposed,
// strided or of another type, passes through a dense copy of its tile on the stack.

#include <bit>

#include "backends/cpu/kernel.h"
#include "backends/cpu/scalar_maps.h"

namespace tandem::cpu {
namespace {

constexpr int64_t kTileElements = 2048;

/// One operand's part of a tile.
struct Block {
  DataType type;
  std::byte* start;
  int64_t plane;
  int64_t row;
  int64_t column;

  Floats floats() const { return {reinterpret_cast<float*>(start), plane, row, column}; }
};

void copy_block(const Routines& routines, Block from, Block to, Extent extent) {
  if (from.type == DataType::Float32 && to.type == DataType::Float32) {
    routines.copy(from.floats(), to.floats(), extent);
    return;
  }
  if (extent.columns < 8 && extent.columns < extent.rows) {
    std::swap(extent.rows, extent.columns);
    std::swap(from.row, from.column);
    std::swap(to.row, to.column);
  }
  for (int64_t plane = 0; plane < extent.planes; ++plane) {
    for (int64_t row = 0; row < extent.rows; ++row) {
      const auto start = [&](const Block& block) {
        return block.start + (plane * block.plane + row * block.row) * static_cast<int64_t>(size_of(block.type));
      };
      convert_elements(from.type, start(from), from.column, to.type, start(to), to.column, extent.columns);
    }
  }
}

/// With at least three axes. The columns are the output's innermost, and the rows that of an input which lies the
/// other way, so that a tile takes whole cache lines of both.
std::vector<View> arranged(std::vector<View> views) {
  Shape shape = views.back().shape;
  shape.insert(shape.begin(), 3 - std::min<size_t>(shape.size(), 3), 1);
  std::vector<size_t> order = row_major_order(shape.size());
  for (View& view : views) view = view.broadcast_to(shape);
  for (const View& view : views) {
    const auto unit = std::ranges::find(view.strides, 1) - view.strides.begin();
    if (std::abs(view.strides.back()) <= 1 || unit == std::ssize(shape)) continue;
    std::rotate(order.begin() + unit, order.begin() + unit + 1, order.end() - 1);
    break;
  }
  for (View& view : views) view = view.permuted(order);
  return views;
}

/// A function in the fastest form that it has. T is the type to compute in.
template <class T>
class Function {
 public:
  Function(ScalarFunction function, const Routines& routines)
      : function_(function),
        vectors_(std::is_same_v<T, float> ? routines.map_for(function.op) : nullptr),
        scalars_(row_function<T>(function.op)) {}

  bool is_identity() const { return function_.op == ScalarOp::Identity; }
  bool takes_strides() const { return vectors_ != nullptr || is_identity(); }

  void operator()(const std::array<Block, 3>& inputs, const Block& output, Extent extent) const {
    const auto& [a, b, c] = inputs;
    if (vectors_) {
      vectors_(function_, {a.floats(), b.floats(), c.floats()}, output.floats(), extent);
    } else {
      const auto elements = [](const Block& block) { return reinterpret_cast<T*>(block.start); };
      scalars_(function_, {elements(a), elements(b), elements(c)}, elements(output), extent.columns);
    }
  }

 private:
  ScalarFunction function_;
  Map vectors_;
  RowFunction<T> scalars_;
};

template <class T>
class TiledLoop {
 public:
  TiledLoop(const Pointwise& op, Memory& memory)
      : routines_(&memory.routines()), function_(op.function, *routines_), activation_(op.activation, *routines_) {
    const std::vector<View> views = arranged(views_of(op));
    const Shape& shape = views.back().shape;
    outer_rank_ = shape.size() - 3;
    whole_ = {shape[outer_rank_], shape[outer_rank_ + 1], shape.back()};
    elements_ = element_count(shape);

    const auto is_transposed = [](const View& view) { return std::abs(view.strides.back()) > 1; };
    const int64_t fewest_rows = std::ranges::any_of(views, is_transposed) ? std::min<int64_t>(whole_.rows, 32) : 1;
    tile_.columns =
        std::min(whole_.columns, kTileElements / static_cast<int64_t>(std::bit_ceil<uint64_t>(fewest_rows)));
    tile_.rows = std::min(whole_.rows, static_cast<int64_t>(std::bit_floor<uint64_t>(kTileElements / tile_.columns)));
    tile_.planes = std::min(whole_.planes, kTileElements / tile_.columns / tile_.rows);

    // A costly function on rows that fill little of a vector repays the copies that join them.
    const bool wastes_lanes = 2 * whole_.columns <= routines_->lanes && op.inputs.size() == 1;
    is_flat_ = !function_.takes_strides() || !activation_.takes_strides() || wastes_lanes;
    // A tile of a dense tensor is dense too, unless it takes a part of each of several rows.
    const bool is_one_stretch = tile_.columns == whole_.columns || tile_.planes * tile_.rows == 1;
    for (const View& view : views) {
      const int64_t step = view.strides.back();
      const bool is_dense = is_one_stretch && axes_of(view, outer_rank_, view.rank()).is_dense({0, 1, 2});
      const bool fits = is_flat_ ? is_dense : step == 1 || (step == 0 && &view != &views.back());
      operands_.push_back({view, memory.address(view), view.type != kComputeType || !fits});
    }
  }

  void operator()() const {
    const Extent tiles{ceil_div(whole_.planes, tile_.planes), ceil_div(whole_.rows, tile_.rows),
                       ceil_div(whole_.columns, tile_.columns)};
    const int64_t outer = elements_ / whole_.planes / whole_.rows / whole_.columns;
    parallel_for(outer * tiles.planes * tiles.rows * tiles.columns, elements_, [&](int64_t tile) {
      const auto [strip, column] = std::div(tile, tiles.columns);
      const auto [slab, row] = std::div(strip, tiles.rows);
      const auto [position, plane] = std::div(slab, tiles.planes);
      run_tile(position, plane * tile_.planes, row * tile_.rows, column * tile_.columns);
    });
  }

 private:
  static constexpr DataType kComputeType = std::is_same_v<T, float> ? DataType::Float32 : DataType::Int64;

  struct Operand {
    View view;
    std::byte* start;
    bool is_staged;
  };

  void run_tile(int64_t position, int64_t plane, int64_t row, int64_t column) const {
    const Extent extent{std::min(tile_.planes, whole_.planes - plane), std::min(tile_.rows, whole_.rows - row),
                        std::min(tile_.columns, whole_.columns - column)};
    const auto block_of = [&](const Operand& operand) {
      const View& view = operand.view;
      const int64_t* steps = &view.strides[outer_rank_];
      const int64_t offset =
          offset_at(view, outer_rank_, position) + plane * steps[0] + row * steps[1] + column * steps[2];
      return Block{view.type, operand.start + offset * static_cast<int64_t>(size_of(view.type)), steps[0], steps[1],
                   steps[2]};
    };
    const Block output = block_of(operands_.back());
    if (function_.is_identity() && activation_.is_identity()) {
      copy_block(*routines_, block_of(operands_[0]), output, extent);
      return;
    }

    alignas(64) std::array<std::array<T, kTileElements>, 4> staging;
    const auto staged = [&](size_t i) {
      return Block{kComputeType, reinterpret_cast<std::byte*>(staging[i].data()), extent.rows * extent.columns,
                   extent.columns, 1};
    };
    std::array<Block, 3> inputs{};
    for (size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = i + 1 < operands_.size() ? block_of(operands_[i]) : inputs[0];
      if (i + 1 < operands_.size() && operands_[i].is_staged)
        copy_block(*routines_, std::exchange(inputs[i], staged(i)), staged(i), extent);
    }
    const Block result = operands_.back().is_staged ? staged(3) : output;
    const Extent mapped = is_flat_ ? Extent{1, 1, extent.planes * extent.rows * extent.columns} : extent;
    if (!function_.is_identity()) {
      function_(inputs, result, mapped);
      inputs.fill(result);
    }
    if (!activation_.is_identity()) activation_(inputs, result, mapped);
    if (operands_.back().is_staged) copy_block(*routines_, result, output, extent);
  }

  const Routines* routines_;
  Function<T> function_;
  Function<T> activation_;
  std::vector<Operand> operands_;  ///< The inputs, then the output.
  size_t outer_rank_ = 0;
  int64_t elements_ = 0;
  Extent whole_;
  Extent tile_;
  bool is_flat_ = false;  ///< The functions see each tile as one dense row.
};

/// A square or a root by a constant exponent needs no maths library.
Pointwise without_simple_power(Pointwise op, const Memory& memory) {
  if (op.function.op != ScalarOp::Pow) return op;
  const View exponent = op.inputs[1];
  const bool is_one_value = std::ranges::all_of(exponent.strides, [](int64_t stride) { return stride == 0; });
  if (!is_one_value || exponent.type != DataType::Float32 || !memory.is_constant(exponent)) return op;
  if (*memory.peek(exponent) == 2) return {{ScalarOp::Mul}, {op.inputs[0], op.inputs[0]}, op.output, op.activation};
  if (*memory.peek(exponent) == 0.5F) return {{ScalarOp::Sqrt}, {op.inputs[0]}, op.output, op.activation};
  return op;
}

}  // namespace

Kernel compile(const Pointwise& op, Memory& memory) {
  if (op.on_integers) return TiledLoop<int64_t>(op, memory);
  return TiledLoop<float>(without_simple_power(op, memory), memory);
}

}  // namespace tandem::cpu
