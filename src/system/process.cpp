#include "system/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <system_error>
#include <thread>

#include "graph/errors.h"
#include "system/cleanup.h"

namespace tandem {
namespace {

constexpr size_t kChunk = 1 << 16;

/// The two ends of a stream between us and a child.
class Channel {
 public:
  /// A socket, so that writing to a child that has gone raises no signal.
  static Channel to_child() {
    return Channel([](int* ends) { return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends); });
  }
  /// A pipe, which the child can also open as /dev/stderr.
  static Channel from_child() {
    return Channel([](int* ends) { return pipe2(ends, O_CLOEXEC); });
  }
  /// A file in memory, which never makes the child wait for us.
  static Channel kept() {
    return Channel([](int* ends) {
      ends[0] = memfd_create("errors", MFD_CLOEXEC);
      ends[1] = fcntl(ends[0], F_DUPFD_CLOEXEC, 0);
      return ends[1] < 0 ? -1 : 0;
    });
  }

  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() {
    close(ours());
    close_theirs();
  }

  int ours() const { return ends_[0]; }
  int theirs() const { return ends_[1]; }
  void close_theirs() {
    if (theirs() >= 0) close(std::exchange(ends_[1], -1));
  }

 private:
  explicit Channel(int (*open_ends)(int*)) {
    if (open_ends(ends_.data()) != 0) throw std::system_error(errno, std::generic_category());
  }

  std::array<int, 2> ends_{};
};

pid_t start(std::vector<std::string> words, const Channel& input, const Channel& output, const Channel& errors) {
  std::vector<char*> arguments(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.theirs(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.theirs(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.theirs(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) invalid("cannot start {}: {}.", words[0], std::generic_category().message(error));
  return child;
}

bool send_file(int target, const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> chunk(kChunk);
  while (file.read(chunk.data(), kChunk) || file.gcount() > 0) {
    if (send(target, chunk.data(), file.gcount(), MSG_NOSIGNAL) != file.gcount()) return false;
  }
  return file.eof();
}

}  // namespace

struct Process::State {
  Channel input = Channel::to_child();
  Channel output = Channel::from_child();
  Channel errors = Channel::kept();
  std::atomic<pid_t> child = 0;  ///< 0 once it has been waited for.
  Cleanup on_interruption{[this] {
    if (const pid_t running = child) kill(running, SIGTERM);
  }};
  std::jthread feeder;
};

Process::Process(const std::vector<std::string>& words, std::vector<std::filesystem::path> input, Errors errors)
    : state_(std::make_unique<State>()) {
  state_->child =
      start(words, state_->input, state_->output, errors == Errors::Apart ? state_->errors : state_->output);
  state_->input.close_theirs();
  state_->output.close_theirs();
  state_->feeder = std::jthread([target = state_->input.ours(), files = std::move(input)] {
    for (const std::filesystem::path& path : files) {
      if (!send_file(target, path)) break;
    }
    shutdown(target, SHUT_WR);
  });
}

Process::~Process() {
  if (state_->child == 0) return;
  kill(state_->child, SIGKILL);
  wait();
}

size_t Process::read(std::span<char> target) {
  return std::max<ssize_t>(TEMP_FAILURE_RETRY(::read(state_->output.ours(), target.data(), target.size())), 0);
}

Ending Process::wait() {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(state_->child, &status, 0));
  state_->child = 0;
  return WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{.status = WEXITSTATUS(status)};
}

std::string Process::errors() const {
  std::string text(kChunk, '\0');
  text.resize(std::max<ssize_t>(pread(state_->errors.ours(), text.data(), text.size(), 0), 0));
  return text;
}

Ending run_process(const std::vector<std::string>& words, const std::vector<std::filesystem::path>& input,
                   const std::function<void(std::string_view)>& take) {
  Process process(words, input, Process::Errors::WithOutput);
  std::vector<char> chunk(kChunk);
  while (const size_t count = process.read(chunk)) take({chunk.data(), count});
  return process.wait();
}

}  // namespace tandem
