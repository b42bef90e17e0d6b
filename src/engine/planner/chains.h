#pragma once

#include "backends/plan.h"

namespace tandem {

/// Marks the steps whose output is too large for the caches, and can go to the next step a line at a time instead.
void chain_steps(Plan& plan, int threads);

}  // namespace tandem
