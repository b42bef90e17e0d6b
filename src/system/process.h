#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tandem {

/// How a process ended. One of the two is 0.
struct Ending {
  int status = 0;
  int signal = 0;
};

/// A program, found on the PATH and run with these very words and no shell. It is killed if it is not waited for.
class Process {
 public:
  enum class Errors : uint8_t { WithOutput, Apart };

  /// It reads the `input` files one after the other. Throws InvalidInput if it cannot be started.
  Process(const std::vector<std::string>& words, std::vector<std::filesystem::path> input, Errors errors);
  ~Process();

  /// The next of its output, as soon as there is any. Returns the count, which is 0 at the end.
  size_t read(std::span<char> target);
  Ending wait();
  /// The start of what it has written to standard error, if that is kept apart.
  std::string errors() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Runs a program to its end. Both its output streams go to `take` as they come.
Ending run_process(const std::vector<std::string>& words, const std::vector<std::filesystem::path>& input,
                   const std::function<void(std::string_view)>& take);

}  // namespace tandem
