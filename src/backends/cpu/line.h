#pragma once

#include "backends/cpu/kernel.h"
#include "backends/cpu/spans.h"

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

/// Calls `work(line, first, end)` for the columns of each line of an output, on all threads. A very long line, such as
/// a signal's only one, goes in pieces.
template <class Work>
void parallel_lines(int64_t images, const Slides& slides, int64_t elements, const Work& work) {
  constexpr int64_t kMostColumns = 1024;
  const int64_t depth = slides[0].outputs;
  const int64_t height = slides[1].outputs;
  const int64_t width = slides[2].outputs;
  const int64_t pieces = ceil_div(width, kMostColumns);
  parallel_shares(images * depth * height * pieces, elements, [&](int64_t first, int64_t end, int thread) {
    for (int64_t index = first; index < end; ++index) {
      const auto [line, piece] = std::div(index, pieces);
      const auto [plane, y] = std::div(line, height);
      work(Line{plane / depth, plane % depth, y, thread}, piece * kMostColumns,
           std::min((piece + 1) * kMostColumns, width));
    }
  });
}

/// For the steps of a chain.
LineKernel compile_lines(const Convolution& op, Memory& memory);
LineKernel compile_lines(const Pooling& op, Memory& memory);

}  // namespace tandem::cpu
