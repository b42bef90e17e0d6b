#pragma once

#include <filesystem>
#include <vector>

#include "backends/kernel_choices.h"

namespace tandem {

/// The file behind --timingCacheFile. Command lines come from trtexec, so it may be TensorRT's own; a file that is not
/// ours gets a note, and is left as it is.
class TimingCache {
 public:
  /// The path may be empty, or name no file yet.
  TimingCache(std::filesystem::path path, std::vector<std::string>& notes);

  const KernelChoices& choices() const { return choices_; }
  /// Saves the file, unless it has all these already.
  void add(const KernelChoices& choices);

 private:
  std::filesystem::path path_;
  KernelChoices choices_;
  bool is_saved_ = false;
};

}  // namespace tandem
