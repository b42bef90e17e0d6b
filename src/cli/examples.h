#pragma once

#include <CLI/CLI.hpp>

namespace tandem::cli {

/// Ends the --help of the program or of a command with examples.
void add_examples(CLI::App& command);

}  // namespace tandem::cli
