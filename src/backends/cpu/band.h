#pragma once

#include "backends/cpu/filter.h"

namespace tandem::cpu {

/// The input that some lines of a filter's output read, with zeros for the pads, so that windows need no bounds.
/// That is the input itself if it has no pads and is channels-last, and otherwise a copy in the thread's scratch.
class Band {
 public:
  Band(const Filter& filter, int64_t lines, Memory& memory);

  /// As many lines of output as a copy can serve and stay in a core's cache.
  static int64_t lines_that_fit(const Filter& filter);

  /// Of the band's elements, by the axes of a filter's images.
  const Shape& strides() const { return strides_; }
  /// Where the first window of `first_line` starts, for up to as many lines as the band was made for.
  const float* fetch(int64_t batch, int64_t depth, int64_t first_line, int64_t lines, int thread) const;

 private:
  void copy_plane(float* from, int64_t top, int64_t height, float* to) const;

  const Memory* memory_;
  View input_;
  float* start_;
  Slides slides_;
  Shape strides_;
  bool is_copy_;
};

}  // namespace tandem::cpu
