#pragma once

#include <string>

#include "tandem/check.h"

namespace tandem::report {

struct NextStep {
  std::string purpose;
  std::string command;  ///< For a POSIX shell.
};

/// What to type after reading a check.
NextStep next_step(const CheckResult& result);

/// The trtexec line that builds the checked model as predicted, and saves the engine beside it.
std::string engine_command(const CheckResult& result);

/// The same for a loadable that runs without TensorRT. Empty unless the model is one DLA subgraph and nothing else.
std::string standalone_command(const CheckResult& result);

}  // namespace tandem::report
