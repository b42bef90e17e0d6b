#pragma once

#include <functional>

#include "backends/cpu/memory.h"
#include "backends/cpu/parallel.h"
#include "graph/vectorized.h"

namespace tandem::cpu {

/// One step, bound to its memory.
using Kernel = std::function<void()>;

Kernel compile(const Convolution& op, Memory& memory);
Kernel compile(const Pooling& op, Memory& memory);
Kernel compile(const MatrixProduct& op, Memory& memory);
Kernel compile(const Pointwise& op, Memory& memory);
Kernel compile(const Reduction& op, Memory& memory);
Kernel compile(const Normalization& op, Memory& memory);
Kernel compile(const Resampling& op, Memory& memory);
Kernel compile(const GridSampling& op, Memory& memory);
Kernel compile(const Indexing& op, Memory& memory);
Kernel compile(const Ranking& op, Memory& memory);
Kernel compile(const Suppression& op, Memory& memory);

/// Where the element at a row-major `position` among the view's first `axes` axes lies, from the view's first element.
inline int64_t offset_at(const View& view, size_t axes, int64_t position) {
  int64_t offset = 0;
  for (size_t axis = axes; axis-- > 0 && position > 0; position /= view.shape[axis]) {
    offset += position % view.shape[axis] * view.strides[axis];
  }
  return offset;
}

/// The view's axes from `first` up to `end`, with the others held at 0.
inline View axes_of(const View& view, size_t first, size_t end) { return view.permuted(axes_between(first, end)); }

}  // namespace tandem::cpu
