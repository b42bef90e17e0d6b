#include "system/files.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "support/errors.h"
#include "support/temporary_folder.h"
#include "system/drafts.h"

namespace tandem::testing {
namespace {

namespace fs = std::filesystem;

std::string text_of(const fs::path& path) {
  std::string text(size_of_file(path), '\0');
  read_file(path, std::as_writable_bytes(std::span(text)));
  return text;
}

TEST(WriteFile, WritesThroughALinkAndKeepsIt) {
  const TemporaryFolder folder;
  write_file(folder.path() / "target", {as_bytes("old")});
  fs::create_symlink("target", folder.path() / "link");
  write_file(folder.path() / "link", {as_bytes("ne"), as_bytes(""), as_bytes("w")});
  EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
  EXPECT_EQ(text_of(folder.path() / "target"), "new");
}

TEST(WriteFile, LeavesTheOldFileAndNothingElseWhenTheDiskFills) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "engine";
  write_file(path, {as_bytes("old")});

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_THAT([&] { write_file(path, {as_bytes(std::string(2000, 'x'))}); }, fails_with<InvalidInput>("cannot write"));
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_EQ(text_of(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

void write_until_killed(const fs::path& path) {
  const rlimit no_core{};
  const rlimit tight{1000, 1000};
  setrlimit(RLIMIT_CORE, &no_core);
  setrlimit(RLIMIT_FSIZE, &tight);
  std::signal(SIGXFSZ, SIG_DFL);
  write_file(path, {as_bytes(std::string(2000, 'x'))});
}

TEST(WriteFile, LeavesTheOldFileAndNothingElseWhenItIsKilled) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "engine";
  write_file(path, {as_bytes("old")});
  EXPECT_EXIT(write_until_killed(path), ::testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_EQ(text_of(path), "old");

  const int nameless = open(folder.path().c_str(), O_TMPFILE | O_WRONLY, 0600);
  if (nameless < 0) GTEST_SKIP() << "this file system has no files without names";
  close(nameless);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(WriteFile, KeepsTheOldFilesPermissions) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "engine";
  write_file(path, {as_bytes("old")});
  const fs::perms odd = fs::perms::owner_all | fs::perms::group_write;
  fs::permissions(path, odd);
  write_file(path, {as_bytes("new")});
  EXPECT_EQ(fs::status(path).permissions(), odd);
}

TEST(Drafts, ReplaceNoFileUnlessAllAreWritten) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "model";
  write_file(path, {as_bytes("old")});
  {
    Drafts drafts;
    drafts.add(path, {as_bytes("new")});
    EXPECT_THAT([&] { drafts.add(folder.path() / "missing/data", {}); }, fails_with<InvalidInput>("No such file"));
  }
  EXPECT_EQ(text_of(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace tandem::testing
