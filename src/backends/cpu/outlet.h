#pragma once

#include "backends/cpu/filter.h"

namespace tandem::cpu {

/// A filter's output and epilogue, bound to their memory.
class Outlet {
 public:
  Outlet(const Filter& filter, Memory& memory);

  /// For the pixels from this one on, along the width.
  Destination at(int64_t batch, int64_t depth, int64_t line, int64_t column) const;
  Destination at(const Line& line) const;
  /// The same pixels from a channel of a group on.
  Destination narrowed(Destination pixels, int64_t group, int64_t channel) const;
  /// Whether each line goes on where the one before it ends.
  bool joins_lines() const;
  /// Applies an activation that is more than the destination's bounds, to sums that are still in the cache.
  void activate(const Destination& sums, int64_t pixels, int64_t channels) const;

 private:
  View output_;
  View residual_;
  int64_t bias_group_step_;
  Destination origin_;
  ScalarFunction activation_;
  Map activate_ = nullptr;
};

}  // namespace tandem::cpu
