#pragma once

#include <functional>

namespace tandem {

/// Undoes what would outlast the process, such as a temporary folder: when it goes, or earlier on an interruption.
class Cleanup {
 public:
  explicit Cleanup(std::function<void()> undo);
  Cleanup(const Cleanup&) = delete;
  Cleanup& operator=(const Cleanup&) = delete;
  ~Cleanup();

  /// The newest first. From then on, any thread that makes or destroys one waits for the end of the process.
  static void run_all();

 private:
  std::function<void()> undo_;
};

}  // namespace tandem
