#pragma once

#include "backends/backend.h"
#include "backends/cpu/routines.h"

namespace tandem::cpu {

std::unique_ptr<Executable> make_executable(const Plan& plan, int threads, const Routines& routines);

}  // namespace tandem::cpu
