#pragma once

#include "backends/cpu/kernel.h"

namespace tandem::cpu {

/// The latest lines of a dense, channels-last image. Each new one takes the place of the oldest.
struct Ring {
  float* data = nullptr;
  int64_t lines = 0;
  int64_t line_floats = 0;

  float* line(int64_t y) const { return data + y % lines * line_floats; }
  /// The same taps, of a span down the whole image.
  Span wrapped(Span span) const {
    span.wrap = lines * line_floats;
    span.first %= span.wrap;
    return span;
  }
};

/// One line of a step's output, for one thread to make.
struct Line {
  int64_t batch = 0;
  int64_t depth = 0;
  int64_t y = 0;
  int thread = 0;
  // Each of these stands in for the step's own image, unless it is null.
  const Ring* input = nullptr;
  float* output = nullptr;
};

using LineKernel = std::function<void(const Line&)>;

/// For the steps of a chain.
LineKernel compile_lines(const Convolution& op, Memory& memory);
LineKernel compile_lines(const Pooling& op, Memory& memory);

}  // namespace tandem::cpu
