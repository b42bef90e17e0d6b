#pragma once

#include <filesystem>
#include <string_view>
#include <utility>

namespace tandem::fuzz {

/// Each fuzzer defines this. It may throw a tandem::Error; any other way of failing is a finding.
void exercise(std::string_view input);

/// Replaces the file of that name in a folder of this process's own.
std::filesystem::path saved_as(std::string_view name, std::string_view bytes);

/// For an input that holds two files: what stands before the first `separator`, and what behind.
std::pair<std::string_view, std::string_view> split_at(char separator, std::string_view input);

}  // namespace tandem::fuzz
