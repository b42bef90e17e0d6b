#pragma once

#include <chrono>

namespace tandem {

/// Runs from when it is made.
class Stopwatch {
 public:
  double ms() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

template <class Work>
double milliseconds_of(const Work& work) {
  const Stopwatch clock;
  work();
  return clock.ms();
}

}  // namespace tandem
