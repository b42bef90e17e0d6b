#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

namespace tandem::cli {

/// The commands of the program, or the flags of a command, as its --help lists them.
std::vector<std::string> listed_words(const CLI::App& command);

/// " Did you mean --board?" if one of those is close to what was typed, and otherwise nothing.
std::string suggestion_for(std::string_view typed, const CLI::App& command);

}  // namespace tandem::cli
