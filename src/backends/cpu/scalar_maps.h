#pragma once

#include "backends/cpu/routines.h"

// Element-wise functions straight from graph/ops/scalar.h, for those that have no vector form of their own.
namespace tandem::cpu {

template <class T>
using RowFunction = void (*)(ScalarFunction function, const std::array<const T*, 3>& operands, T* result,
                             int64_t count);

/// T is float or int64_t. All three operands must be readable.
template <class T>
RowFunction<T> row_function(ScalarOp op);

}  // namespace tandem::cpu
