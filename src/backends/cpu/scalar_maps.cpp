#include "backends/cpu/scalar_maps.h"

#include <algorithm>

#include "graph/vectorized.h"

namespace tandem::cpu {
namespace {

template <ScalarOp op>
TANDEM_VECTORIZED void map_floats(ScalarFunction function, const std::array<const float*, 3>& operands, float* result,
                                  int64_t count) {
  const float* a = operands[0];
  const float* b = operands[1];
  const float* c = operands[2];
  const ScalarFunction known{op, function.alpha, function.beta};
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) {
    result[i] = apply(known, a[i], operand_count(op) > 1 ? b[i] : 0, operand_count(op) > 2 ? c[i] : 0);
  }
}

template <class T>
void map_any(ScalarFunction function, const std::array<const T*, 3>& operands, T* result, int64_t count) {
  for (int64_t i = 0; i < count; ++i) result[i] = apply(function, operands[0][i], operands[1][i], operands[2][i]);
}

/// The same as `apply`, with the entries worked out once.
template <class Table>
TANDEM_VECTORIZED void map_by_table(ScalarFunction function, const std::array<const float*, 3>& operands, float* result,
                                    int64_t count) {
  static const auto entries = [] {
    std::array<float, Table::kSteps + 1> all{};
    for (int index = 0; index <= Table::kSteps; ++index) all[index] = Table()(index);
    return all;
  }();
  const bool is_gate = function.op == ScalarOp::SiluTable;
  const float factor = is_gate ? function.alpha : 1;
  const float* values = operands[0];
  const Table table;
  // In one loop, the compiler vectorizes neither.
  constexpr int64_t kBatch = 512;
  std::array<LookUpTable::Place, kBatch> places;
  for (; count > 0; count -= kBatch) {
    const int64_t size = std::min(count, kBatch);
    for (int64_t i = 0; i < size; ++i) places[i] = table.place_of(factor * values[i]);
#pragma omp simd
    for (int64_t i = 0; i < size; ++i) {
      const float found = places[i].between(entries[places[i].index], entries[places[i].index + 1]);
      result[i] = is_gate ? values[i] * found : found;
    }
    values += size;
    result += size;
  }
}

template <ScalarOp... ops>
RowFunction<float> pick_among(ScalarOp op) {
  RowFunction<float> picked = map_any<float>;
  ((picked = op == ops ? map_floats<ops> : picked), ...);
  return picked;
}

}  // namespace

/// The compiler vectorizes the cheap functions. The others spend their time in the maths library anyway.
template <class T>
RowFunction<T> row_function(ScalarOp op) {
  if constexpr (std::is_same_v<T, float>) {
    using enum ScalarOp;
    if (op == SigmoidTable || op == SiluTable) return map_by_table<SigmoidEntries>;
    if (op == TanhTable) return map_by_table<TanhEntries>;
    return pick_among<Sign, Not, ThresholdedRelu, Softsign, Floor, Ceil, Round, RoundToHalf, SaturateToHalf,
                      RoundToInt8, Equal, Less, LessOrEqual, Greater, GreaterOrEqual>(op);
  } else {
    return map_any<T>;
  }
}

template RowFunction<float> row_function(ScalarOp op);
template RowFunction<int64_t> row_function(ScalarOp op);

}  // namespace tandem::cpu
