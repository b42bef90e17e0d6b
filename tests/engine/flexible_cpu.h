#pragma once

#include "backends/backend.h"

namespace tandem::testing {

/// Has a GPU's abilities, so that its plans can be tested without one. It fails the test if an operation breaks its
/// contract, and runs each on the CPU between copies to and from dense float32.
std::unique_ptr<Backend> make_flexible_cpu();

}  // namespace tandem::testing
