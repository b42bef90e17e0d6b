#include "fuzz/harness.h"

#include <algorithm>
#include <ctime>
#include <fstream>

#include "support/temporary_folder.h"
#include "tandem/error.h"

namespace tandem::fuzz {

std::filesystem::path saved_as(std::string_view name, std::string_view bytes) {
  static const testing::TemporaryFolder folder;
  std::filesystem::path path = folder.path() / name;
  // Some file systems write a file out to the disk as soon as it replaces an older one.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

std::pair<std::string_view, std::string_view> split_at(char separator, std::string_view input) {
  const size_t end = std::min(input.find(separator), input.size());
  return {input.substr(0, end), input.substr(std::min(end + 1, input.size()))};
}

}  // namespace tandem::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const bool is_replay = std::getenv("TANDEM_FUZZ_REPLAY") != nullptr;
  const std::clock_t start = std::clock();
  try {
    tandem::fuzz::exercise({data, size});
  } catch (const tandem::InvalidInput&) {
    // Seeds are valid. If one is called malformed, the harness no longer gets past the front door.
    if (is_replay && size > 0) throw;
  } catch (const tandem::Refusal&) {  // NOLINT(bugprone-empty-catch)
  }
  // This keeps an input out of the corpus. A slow one is mostly just large, and so would be all that is made of it.
  constexpr int kRejected = -1;
  return std::clock() - start > CLOCKS_PER_SEC / 10 ? kRejected : 0;
}
