#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Errors from here give the cause alone; the caller puts the file's name in front with `concerning`.
namespace tandem {

using Bytes = std::span<const std::byte>;

inline Bytes as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }

/// Throws if the path is no regular file.
size_t size_of_file(const std::filesystem::path& path);

/// Fills `target` from the file, starting at `offset`.
void read_file(const std::filesystem::path& path, std::span<std::byte> target, size_t offset = 0);

/// The first `most` bytes, or all of a shorter file.
std::string read_start(const std::filesystem::path& path, size_t most);

/// Throws if the file has more than `most` bytes.
std::string read_whole_file(const std::filesystem::path& path, size_t most);

/// Writes the pieces one after the other, whole or not at all: a failure leaves any old file as it was.
void write_file(const std::filesystem::path& path, const std::vector<Bytes>& pieces);

}  // namespace tandem
