#pragma once

#include <mutex>
#include <string>

#include "backends/cuda/runtime/queue.h"
#include "backends/kernel_choices.h"

namespace tandem::cuda {

/// No candidate may ask for a larger workspace.
inline constexpr size_t kMaxWorkspaceBytes = size_t{256} << 20;

/// One way to do a step.
struct Candidate {
  std::string name;  ///< Unique among the step's candidates, and the same whenever they are listed.
  /// May throw a Refusal, as may the routine's first launch: a library learns late what it cannot do.
  std::function<Routine()> build;
  bool is_last_resort = false;  ///< Tried only if none before it works.
};

using Candidates = std::vector<Candidate>;

/// Lists candidates only when asked, since that may load a library.
using Family = std::function<Candidates()>;

/// Chooses among candidates by timing them on the device, and remembers its choices.
///
/// For tests, the variable TANDEM_CUDA_KERNELS narrows a step's candidates to those whose names contain it, if any do.
class Tuner {
 public:
  /// `setting` names the device and the libraries. A choice holds only under the same one.
  explicit Tuner(std::string setting) : setting_(std::move(setting)) {}

  /// `problem` must hold everything else that the candidates and their speeds depend on.
  /// Timing runs them, which overwrites the step's output. Throws if none works.
  Routine choose(Queue& queue, const std::string& problem, const std::vector<Family>& families);

  void adopt(const KernelChoices& choices);
  /// Those that `choose` has made or used.
  KernelChoices choices() const;

 private:
  std::string setting_;
  mutable std::mutex mutex_;
  KernelChoices known_;
  KernelChoices used_;
};

}  // namespace tandem::cuda
