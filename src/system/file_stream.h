#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace tandem {

/// A file or a pipe, read piece by piece. The path "-" is standard input. Errors give the cause alone.
class FileStream {
 public:
  explicit FileStream(const std::filesystem::path& path);

  /// Valid until the next call. Empty at the end.
  std::string_view next();
  /// 0 unless it is a regular file.
  size_t size() const { return size_; }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string piece_;
  size_t size_ = 0;
};

}  // namespace tandem
