#pragma once

#include <driver_types.h>

#include "backends/cuda/kernels/indexing.h"
#include "graph/ops/scalar.h"

namespace tandem::cuda {

inline constexpr int kMaxRowBlockThreads = 1024;
inline constexpr int kRowsPerPack = 4;

/// A team of threads works on each row. The walks give the offset in the input, then that in the output.
struct RowArguments {
  Operand input;
  Operand output;
  Walk<2> rows;
  Walk<2> within_row;
  int team_size = 1;  ///< A power of two.
  int teams_per_block = 1;
  /// Whether neighbouring threads take neighbouring rows, instead of neighbouring elements of one row.
  bool interleaved = false;
};

/// The result is the fold of the row, times `scale`.
struct Fold {
  enum class Term : uint8_t { Value, Magnitude, Square };

  ScalarOp op = ScalarOp::Add;  ///< Add, Mul, Max or Min.
  Term term = Term::Value;
  float scale = 1;
  bool takes_root = false;
};

void launch_fold(const RowArguments& arguments, const Fold& fold, cudaStream_t stream);
/// For rows that lie side by side, as the channels of a global average do. A team takes a pack of them.
void launch_sum_packs(const RowArguments& arguments, float scale, cudaStream_t stream);
/// Writes the position of each row's largest or smallest element, as int64.
void launch_find_extreme(const RowArguments& arguments, bool largest, bool last, cudaStream_t stream);
void launch_softmax(const RowArguments& arguments, bool logarithmic, cudaStream_t stream);
void launch_standardize(const RowArguments& arguments, float epsilon, cudaStream_t stream);

}  // namespace tandem::cuda
