#pragma once

#include <filesystem>
#include <string_view>

// Calls a file that is not what was expected what its first bytes say that it is. Errors give the cause alone.
namespace tandem {

/// How a tandem engine begins.
inline constexpr std::string_view kEngineMagic = "\x89tandem\n";

/// Throws for what a failed download leaves: a Git LFS pointer, a web page or a server's error.
void reject_failed_download(const std::filesystem::path& path);

/// Also throws for an engine, a TensorRT plan or a PyTorch checkpoint. By default it says how to get a model of that.
void reject_mistaken_start(std::string_view start, std::string_view next_step = {});

/// The same for a file, which must not be empty either.
void reject_mistaken_file(const std::filesystem::path& path, std::string_view next_step = {});

}  // namespace tandem
