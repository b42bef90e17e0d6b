#pragma once

#include "backends/cpu/line.h"

namespace tandem::cpu {

/// Chained steps. Each thread makes its share of the last one's lines, and of the others' lines each one just before it
/// is read. So the images between them are only a ring of lines for each thread, which stays in that core's cache.
class Chain {
 public:
  Chain(std::span<const Step> steps, Memory& memory);

  void run() const { run_timing({}); }
  /// The milliseconds that the first thread spent in each step.
  std::vector<double> profile() const;

 private:
  struct Stage {
    LineKernel kernel;
    Slide down;
    int64_t line_floats;  ///< Of the output.
  };

  /// How far one thread has come with a stage.
  struct alignas(64) Progress {
    int64_t next_line = 0;
    Ring output;
  };

  template <class Op>
  void add_stage(const Op& op, Memory& memory);
  void run_timing(std::span<double> times) const;
  void run_lines(int64_t batch, int64_t first, int64_t end, int thread, std::span<double> times) const;
  size_t choose_stage(std::span<Progress> progress) const;

  const Memory* memory_;
  std::vector<Stage> stages_;
  int64_t images_ = 0;
  int64_t elements_ = 0;
  int64_t ring_floats_ = 0;                 ///< Of one thread.
  mutable std::vector<Progress> progress_;  ///< By thread and stage.
};

}  // namespace tandem::cpu
