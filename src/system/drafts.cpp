#include "system/drafts.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <tuple>

#include "graph/errors.h"

namespace tandem {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(int error = errno) {
  invalid("cannot write the file: {}. Check the path, its permissions and the free space.",
          std::generic_category().message(error));
}

class OpenFile {
 public:
  OpenFile() = default;
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (number_ >= 0) close(number_);
  }

  bool open(const fs::path& path, int flags) {
    number_ = ::open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, 0666);
    return number_ >= 0;
  }

  void write(const std::vector<Bytes>& pieces) const {
    for (Bytes piece : pieces) {
      while (!piece.empty()) {
        const ssize_t count = ::write(number_, piece.data(), piece.size());
        if (count < 0 && errno != EINTR) fail_to_write();
        if (count > 0) piece = piece.subspan(count);
      }
    }
  }

  int number() const { return number_; }

 private:
  int number_ = -1;
};

/// A file without a name can be linked only by way of this folder.
constexpr const char* kOwnFiles = "/proc/self/fd";

fs::path unused_name_beside(const fs::path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format(".tandem-{:08x}{:08x}.part", random(), random());
}

}  // namespace

class Drafts::Draft {
 public:
  explicit Draft(const fs::path& path) : given_(path) {
    std::error_code error;
    target_ = fs::weakly_canonical(fs::absolute(path, error), error);
    if (error) fail_to_write(error.value());
    if (access(kOwnFiles, X_OK) == 0 && file_.open(target_.parent_path(), O_TMPFILE)) return;
    // NFS and FAT, for two, have no files without names.
    name_ = unused_name_beside(target_);
    if (!file_.open(name_, O_CREAT | O_EXCL)) fail_to_write();
  }
  ~Draft() {
    if (!name_.empty()) unlink(name_.c_str());
  }

  void write(const std::vector<Bytes>& pieces) const {
    // Only root may give a file away, and some file systems keep no permissions.
    if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
      std::ignore = fchown(file_.number(), static_cast<uid_t>(-1), old.st_gid);
      std::ignore = fchown(file_.number(), old.st_uid, static_cast<gid_t>(-1));
      fchmod(file_.number(), old.st_mode & ACCESSPERMS);
    }
    file_.write(pieces);
    if (fsync(file_.number()) != 0) fail_to_write();
  }

  /// A link cannot replace a file, so the draft needs a name of its own for a moment.
  void link() {
    if (!name_.empty()) return;
    name_ = unused_name_beside(target_);
    const std::string own = fmt::format("{}/{}", kOwnFiles, file_.number());
    if (linkat(AT_FDCWD, own.c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail_to_write();
  }

  void replace_target() {
    if (rename(name_.c_str(), target_.c_str()) != 0) fail_to_write();
    name_.clear();
  }

  const fs::path& path() const { return given_; }

 private:
  fs::path given_;
  fs::path target_;
  fs::path name_;
  OpenFile file_;
};

Drafts::Drafts() = default;
Drafts::~Drafts() = default;

void Drafts::add(const fs::path& path, const std::vector<Bytes>& pieces) {
  if (std::error_code error; fs::exists(path, error) && !fs::is_regular_file(path, error)) {
    OpenFile device;
    if (!device.open(path, 0)) fail_to_write();
    device.write(pieces);
    return;
  }
  auto draft = std::make_unique<Draft>(path);
  draft->write(pieces);
  drafts_.push_back(std::move(draft));
}

void Drafts::publish() {
  // A new name can still fail for lack of room, so all get theirs first.
  for (const auto& draft : drafts_) concerning(draft->path().string(), [&] { draft->link(); });
  for (const auto& draft : drafts_) concerning(draft->path().string(), [&] { draft->replace_target(); });
  drafts_.clear();
}

void write_file(const fs::path& path, const std::vector<Bytes>& pieces) {
  Drafts drafts;
  drafts.add(path, pieces);
  drafts.publish();
}

}  // namespace tandem
