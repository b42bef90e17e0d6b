#include "graph/ops/indexing.h"

#include "backends/cpu/kernel.h"

namespace tandem::cpu {
namespace {

/// Pairs each pick with its element of the table, a run along the last axis at a time.
class Pairing {
 public:
  Pairing(const Indexing& op, Memory& memory)
      : subject_(op.subject),
        indexed_(axes_of(op.table, 0, op.tuple_length())),
        indices_(reinterpret_cast<const int64_t*>(memory.address(op.indices)), op.indices.size()),
        views_(op.walked_views()) {}

  int64_t size() const { return views_[0].size(); }
  int64_t runs() const { return size() / views_[0].shape.back(); }

  /// Comes first, so that the threads need neither test nor throw.
  void check_indices() const {
    concerning(subject_, [&] {
      const size_t axes = indexed_.rank();
      for (size_t axis = 0; axis < axes; ++axis) {
        const int64_t length = indexed_.shape[axis];
        for (size_t at = axis; at < indices_.size(); at += axes) {
          if (indices_[at] < -length || indices_[at] >= length) resolve_index(indices_[at], length);
        }
      }
    });
  }

  /// Calls `visit(pick, entry)` with the offsets of each pair.
  template <class Visit>
  void for_each_in_run(int64_t run, const Visit& visit) const {
    const auto& [picks, table, tuples] = views_;
    const auto start_in = [&](const View& view) { return offset_at(view, view.rank() - 1, run); };
    const int64_t pick = start_in(picks);
    const int64_t entry = start_in(table);
    const int64_t* tuple = &indices_[start_in(tuples)];
    const int64_t length = picks.shape.back();
    const int64_t pick_step = picks.strides.back();
    const int64_t entry_step = table.strides.back();
    const int64_t tuple_step = tuples.strides.back();
    if (tuple_step == 0) {
      const int64_t first = entry + displacement(tuple);
      for (int64_t i = 0; i < length; ++i) visit(pick + i * pick_step, first + i * entry_step);
    } else if (indexed_.rank() == 1) {
      const int64_t extent = indexed_.shape[0];
      const int64_t stride = indexed_.strides[0];
      for (int64_t i = 0; i < length; ++i)
        visit(pick + i * pick_step, entry + i * entry_step + from_start(tuple[i * tuple_step], extent) * stride);
    } else {
      for (int64_t i = 0; i < length; ++i)
        visit(pick + i * pick_step, entry + i * entry_step + displacement(tuple + i * tuple_step));
    }
  }

 private:
  static int64_t from_start(int64_t index, int64_t length) { return index < 0 ? index + length : index; }

  int64_t displacement(const int64_t* tuple) const {
    int64_t offset = 0;
    for (size_t axis = 0; axis < indexed_.rank(); ++axis)
      offset += from_start(tuple[axis], indexed_.shape[axis]) * indexed_.strides[axis];
    return offset;
  }

  std::string subject_;
  View indexed_;
  std::span<const int64_t> indices_;
  std::array<View, 3> views_;
};

/// Unless picks are joined, T need only have the size of an element.
template <class T>
Kernel compile_for(const Indexing& op, Memory& memory) {
  const Pairing pairing(op, memory);
  T* table = reinterpret_cast<T*>(memory.address(op.table));
  T* picks = reinterpret_cast<T*>(memory.address(op.picks));
  if (!op.scatter) {
    return [=] {
      pairing.check_indices();
      parallel_for(pairing.runs(), pairing.size(), [&](int64_t run) {
        pairing.for_each_in_run(run, [=](int64_t pick, int64_t entry) { picks[pick] = table[entry]; });
      });
    };
  }
  return [=, join = *op.scatter] {
    pairing.check_indices();
    for (int64_t run = 0; run < pairing.runs(); ++run) {
      if (join == ScalarOp::Identity) {
        pairing.for_each_in_run(run, [=](int64_t pick, int64_t entry) { table[entry] = picks[pick]; });
      } else if constexpr (std::is_signed_v<T>) {
        pairing.for_each_in_run(
            run, [=](int64_t pick, int64_t entry) { table[entry] = apply({join}, table[entry], picks[pick]); });
      }
    }
  };
}

}  // namespace

Kernel compile(const Indexing& op, Memory& memory) {
  if (op.table.type == DataType::Float32) return compile_for<float>(op, memory);
  switch (size_of(op.table.type)) {
    case 1: return compile_for<uint8_t>(op, memory);
    case 2: return compile_for<uint16_t>(op, memory);
    case 4: return compile_for<uint32_t>(op, memory);
    default: return compile_for<int64_t>(op, memory);
  }
}

}  // namespace tandem::cpu
