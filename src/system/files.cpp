#include "system/files.h"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "graph/errors.h"
#include "graph/host_memory.h"

namespace tandem {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

size_t size_of_file(const fs::path& path) {
  std::error_code error;
  const size_t size = fs::file_size(path, error);
  if (error == std::errc::not_supported)
    invalid("cannot read the file: it is a pipe or a device. Save its content, and give that file.");
  if (error) invalid("cannot read the file: {}. Check the path.", error.message());
  return size;
}

void read_file(const fs::path& path, std::span<std::byte> target, size_t offset) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file || fseeko(file.get(), static_cast<off_t>(offset), SEEK_SET) != 0) {
    invalid("cannot read the file: {}. Check the path and its permissions.", last_error());
  }
  if (!target.empty() && std::fread(target.data(), target.size(), 1, file.get()) != 1) {
    invalid("the file ends early. Copy it again.");
  }
}

std::string read_start(const fs::path& path, size_t most) {
  std::string bytes(std::min(size_of_file(path), most), '\0');
  if (!bytes.empty()) read_file(path, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

std::string read_whole_file(const fs::path& path, size_t most) {
  const size_t size = size_of_file(path);
  if (size > most) invalid("the file has {} bytes, past the limit of {} for its kind. Check the path.", size, most);
  // Asking the kernel costs more than reading a small file.
  if (size > (size_t{16} << 20)) require_memory("the file", size, free_host_memory());
  std::string bytes(size, '\0');
  read_file(path, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

}  // namespace tandem
