#pragma once

#include <memory>
#include <string>

#include "backends/kernel_choices.h"
#include "backends/plan.h"

namespace tandem {

/// The parts of one run, in milliseconds, by the back end's own clock.
struct RunTimes {
  double upload_ms = 0;
  double compute_ms = 0;
  double download_ms = 0;
};

/// A compiled plan with its memory. It needs neither the plan nor the back end that made it.
class Executable {
 public:
  virtual ~Executable() = default;

  /// Host memory: fill the inputs, run, read the outputs.
  virtual std::span<std::byte> input(size_t index) = 0;
  virtual std::span<const std::byte> output(size_t index) const = 0;

  /// Runs to the end. Allocates no tensors.
  virtual RunTimes run() = 0;
  /// Runs step by step, and returns the milliseconds that each step of the plan took.
  virtual std::vector<double> profile() = 0;
};

/// What plays the GPU: the host's processor or a CUDA device.
class Backend {
 public:
  virtual ~Backend() = default;

  /// For people, as in "CUDA (NVIDIA H100 80GB HBM3)".
  virtual std::string description() const = 0;
  virtual Abilities abilities() const = 0;
  /// The bytes that a plan's arena and weights can still have.
  virtual size_t free_memory() const = 0;
  virtual std::unique_ptr<Executable> compile(const Plan& plan) const = 0;

  /// A back end that times kernels as it compiles takes these choices instead, where they fit its device.
  virtual void adopt(const KernelChoices& /*choices*/) {}
  /// Those behind all that it has compiled.
  virtual KernelChoices choices() const { return {}; }
};

}  // namespace tandem
