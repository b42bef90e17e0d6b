#include "system/file_stream.h"

#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "graph/errors.h"

namespace tandem {
namespace {

constexpr size_t kPiece = 1 << 16;

int close_unless_stdin(std::FILE* file) { return file == stdin ? 0 : std::fclose(file); }

[[noreturn]] void fail_to_read() {
  invalid("cannot read the file: {}. Check the path and its permissions.", std::generic_category().message(errno));
}

}  // namespace

FileStream::FileStream(const std::filesystem::path& path)
    : file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close_unless_stdin), piece_(kPiece, '\0') {
  struct stat status{};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) fail_to_read();
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
}

std::string_view FileStream::next() {
  if (std::feof(file_.get()) != 0) return {};
  const size_t count = std::fread(piece_.data(), 1, piece_.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail_to_read();
  return {piece_.data(), count};
}

}  // namespace tandem
