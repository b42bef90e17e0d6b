#pragma once

#include "engine/context.h"
#include "engine/samples.h"
#include "tandem/data.h"

namespace tandem {

/// What a model is run on, to learn about its numbers.
struct Experiment {
  Samples samples;
  Progress progress;

  void report(std::string_view stage, int64_t done, int64_t total) const;

  /// Runs the model on all samples, for the sake of its probes. Small layers do not keep several processors busy, so
  /// each thread takes whole runs; no probe is entered twice at once.
  void run_all(std::string_view stage, Specialization model) const;
};

/// In FP32 on the CPU, where experiments take place.
Context context_for(const Specialization& model, int threads = 0);

}  // namespace tandem
