#pragma once

#include <string>

#include "tandem/check.h"
#include "tandem/data.h"

namespace tandem::report {

struct NextStep {
  std::string purpose;
  std::string command;  ///< For a POSIX shell.
};

/// What to type after reading a check.
NextStep next_step(const CheckResult& result);

/// tandem's commands for the checked model, with the flags of the check.
std::string check_command(const CheckResult& result);
std::string fix_command(const CheckResult& result, bool saves_cache);
std::string compare_command(const CheckResult& result);

/// The flags that give these samples, each after a space. Without any, FOLDER stands for the user's pictures.
std::string data_flags(const DataOptions& data);

/// The trtexec line that builds the checked model as predicted, and saves the engine beside it.
std::string engine_command(const CheckResult& result);

/// The same for a loadable that runs without TensorRT. Empty unless the model is one DLA subgraph and nothing else.
std::string standalone_command(const CheckResult& result);

}  // namespace tandem::report
