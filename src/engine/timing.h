#pragma once

#include "engine/context.h"
#include "tandem/exec.h"

namespace tandem {

/// Warms up, then runs and times. The contexts run at the same time, and each at least once.
Timing time_runs(std::span<Context> contexts, const TimingOptions& options);

/// Profiles `runs` more runs, and fills in the times of `layers`, which are the context's.
void profile_layers(Context& context, int64_t runs, std::vector<LayerInfo>& layers);

}  // namespace tandem
