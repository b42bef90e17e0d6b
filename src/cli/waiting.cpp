#include "cli/waiting.h"

#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>

namespace tandem::cli {
namespace {

void count_seconds(const std::stop_token& done, const std::string& stage) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any tick;
  std::string line;
  for (int seconds = 1; !tick.wait_for(lock, done, std::chrono::seconds(1), [&] { return done.stop_requested(); });) {
    line = fmt::format("{}: {} s", stage, seconds++);
    std::fputs((line + '\r').c_str(), stderr);
  }
  if (!line.empty()) std::fputs((std::string(line.size(), ' ') + '\r').c_str(), stderr);
}

}  // namespace

Waiting::Waiting(std::string stage) {
  if (isatty(STDERR_FILENO) == 1) clock_ = std::jthread(count_seconds, std::move(stage));
}

}  // namespace tandem::cli
