#pragma once

#include "backends/cuda/operations/context.h"

// From each operation to the launches that do it.
namespace tandem::cuda {

Routine lower(Context& context, const Convolution& convolution);
Routine lower(Context& context, const Pooling& pooling);
Routine lower(Context& context, const MatrixProduct& product);
Routine lower(Context& context, const Pointwise& pointwise);
Routine lower(Context& context, const Reduction& reduction);
Routine lower(Context& context, const Normalization& normalization);
Routine lower(Context& context, const Resampling& resampling);
Routine lower(Context& context, const GridSampling& sampling);
Routine lower(Context& context, const Indexing& indexing);
Routine lower(Context& context, const Ranking& ranking);
Routine lower(Context& context, const Suppression& suppression);
Routine lower(Context& context, const HostCall& call);

/// Copies and converts between views of one shape whose first elements lie at these addresses.
Launch copy(const View& from, void* source, const View& to, void* target);

}  // namespace tandem::cuda
