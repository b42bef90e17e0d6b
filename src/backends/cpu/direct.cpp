// A filter as a matrix product whose left side is never written out: each pixel's row of it is a few runs of the input.

#include "backends/cpu/band.h"
#include "backends/cpu/outlet.h"
#include "backends/cpu/panels.h"

namespace tandem::cpu {
namespace {

/// A multiple of every tile's pixels, whose windows and sums stay in the cache while the panels pass.
constexpr int64_t kChunkPixels = 192;
/// The most weights that a chunk passes over at a time.
constexpr int64_t kSliceFloats = 32 << 10;

/// Where each pixel reads only its own, all the images are one line.
Filter with_pixels_in_line(const Filter& filter) {
  const auto is_trivial = [](const Slide& s) {
    return s.kernel == 1 && s.stride == 1 && s.pad == 0 && s.inputs == s.outputs;
  };
  // A scattered input is copied by the line, which must stay short.
  if (!std::ranges::all_of(filter.slides, is_trivial) || filter.has_scattered_input()) return filter;
  const int64_t pixels = filter.output.size() / filter.groups() / filter.outputs();
  const auto in_line = [&](const View& image) {
    return image.permuted({kGroup, kChannel, kBatch, kDepth, kHeight, kWidth})
        .reshaped({1, filter.groups(), image.shape[kChannel], 1, 1, pixels});
  };
  const std::optional<View> input = in_line(filter.input);
  const std::optional<View> output = in_line(filter.output);
  const std::optional<View> residual = filter.residual ? in_line(*filter.residual) : std::nullopt;
  if (!input || !output || residual.has_value() != filter.residual.has_value()) return filter;
  const Slides slides{Slide{}, Slide{}, Slide{.inputs = pixels, .outputs = pixels}};
  return {*input, filter.weights, *output, slides, filter.bias, residual, filter.activation};
}

/// A stretch of a window's elements, in the order of the packed weights.
struct Slice {
  std::vector<Run> runs;
  int64_t depth = 0;
};

std::vector<Slice> cut_slices(const Filter& filter, const Shape& strides, int64_t panel_width) {
  const int64_t depth = filter.taps() * filter.inputs();
  std::vector<Slice> slices(1);
  if (depth == 0) return slices;
  const int64_t most = ceil_div(depth, ceil_div(depth * panel_width, kSliceFloats));
  for_each_index(axes_of(filter.weights, 3, 6).shape, [&](const Shape& tap, int64_t) {
    int64_t first = 0;
    for (size_t axis = 0; axis < 3; ++axis) first += tap[axis] * filter.slides[axis].dilation * strides[kDepth + axis];
    for (const int64_t end = first + filter.inputs(); first < end;) {
      if (slices.back().depth == most) slices.emplace_back();
      auto& [runs, taken] = slices.back();
      if (runs.empty() || runs.back().end != first) runs.push_back({first, first});
      const int64_t length = std::min(end - first, most - taken);
      runs.back().end = first += length;
      taken += length;
    }
  });
  return slices;
}

/// How far ahead of the arithmetic the images are fetched, or 0 where the processor is left to do that.
struct Lookahead {
  int64_t input_floats = 0;
  int64_t output_pixels = 0;
};

/// With few weights, what a filter waits for is its images, if they are too large for the caches.
Lookahead lookahead_for(const Filter& filter, int threads) {
  constexpr int64_t kFewWeights = 16 << 10;
  constexpr int64_t kCachedFloats = 256 << 10;
  if (filter.weights.size() > kFewWeights) return {};
  const auto is_large = [&](const View& image) { return image.size() > threads * kCachedFloats; };
  return {.input_floats = filter.taps() == 1 && is_large(filter.input) ? 4096 : 0,
          .output_pixels = is_large(filter.output) ? 96 : 0};
}

class DirectFilter {
 public:
  DirectFilter(const Filter& filter, int64_t band_lines, Memory& memory)
      : routines_(&memory.routines().for_channels(filter.outputs())),
        slides_(filter.slides),
        pixels_(filter.output.size() / filter.groups() / filter.outputs()),
        effort_(filter.effort()),
        band_lines_(band_lines),
        band_(filter, band_lines_, memory),
        weights_(filter.weights, routines_->lanes, routines_->panel_vectors, memory),
        slices_(cut_slices(filter, band_.strides(), weights_.panels().back().width)),
        outlet_(filter, memory),
        joins_lines_(outlet_.joins_lines()),
        lookahead_(lookahead_for(filter, memory.threads())) {
    // Threads that share the panels each read all the input, and those that share the pixels all the weights.
    const bool is_even = divides_evenly(std::ssize(weights_.panels()), memory.threads());
    shares_panels_ =
        (is_even && filter.weights.size() > 2 * filter.input.size()) || pixels_ < 4 * int64_t{memory.threads()};
  }

  void operator()() const {
    const float* weights = weights_.refreshed();
    const std::span<const Panel> panels = weights_.panels();
    parallel_shares(shares_panels_ ? std::ssize(panels) : pixels_, effort_,
                    [&](int64_t first, int64_t end, int thread) {
                      if (shares_panels_) {
                        run_pixels(0, pixels_, weights, panels.subspan(first, end - first), thread);
                      } else {
                        run_pixels(first, end, weights, panels, thread);
                      }
                    });
  }

  /// With a ring for its input, the filter must have one tap and no pads.
  void operator()(const Line& line) const {
    const auto& [depth, height, width] = slides_;
    const float* band = line.input ? line.input->line(line.y * height.stride)
                                   : band_.fetch(line.batch, line.depth, line.y, 1, line.thread);
    const int64_t column_step = width.stride * band_.strides()[kWidth];
    const int64_t size = ceil_div(width.outputs, ceil_div(width.outputs, kChunkPixels));
    std::array<int64_t, kChunkPixels> windows;
    for (int64_t i = 0; i < size; ++i) windows[i] = i * column_step;
    const Lookahead lookahead{line.input ? 0 : lookahead_.input_floats, line.output ? 0 : lookahead_.output_pixels};
    Destination pixels = outlet_.at(line);
    for (int64_t x = 0; x < width.outputs; x += size, pixels.skip(size)) {
      for (const Panel& panel : weights_.panels()) {
        run_panel(band + x * column_step, std::span(windows).first(std::min(size, width.outputs - x)),
                  weights_.refreshed(), panel, pixels, lookahead);
      }
    }
  }

 private:
  void run_pixels(int64_t first, int64_t end, const float* weights, std::span<const Panel> panels, int thread) const {
    const auto& [depth, height, width] = slides_;
    const int64_t line_step = height.stride * band_.strides()[kHeight];
    const int64_t column_step = width.stride * band_.strides()[kWidth];
    std::array<int64_t, kChunkPixels> windows;
    while (first < end) {
      auto [line, x] = std::div(first, width.outputs);
      const auto [plane, top] = std::div(line, height.outputs);
      const auto [batch, z] = std::div(plane, depth.outputs);
      const int64_t lines = std::min({band_lines_, height.outputs - top, ceil_div(end, width.outputs) - line});
      const float* band = band_.fetch(batch, z, top, lines, thread);

      const int64_t band_end = std::min(end, (line + lines) * width.outputs);
      for (int64_t y = 0; first < band_end;) {
        const int64_t left = joins_lines_ ? band_end - first : std::min(band_end - first, width.outputs - x);
        // Two halves, rather than a full chunk and a sliver.
        const int64_t count = left > kChunkPixels && left < 2 * kChunkPixels ? left / 2 : std::min(left, kChunkPixels);
        const Destination pixels = outlet_.at(batch, z, top + y, x);
        for (int64_t i = 0; i < count; ++i) {
          windows[i] = y * line_step + x * column_step;
          if (++x < width.outputs) continue;
          x = 0;
          ++y;
        }
        for (const Panel& panel : panels)
          run_panel(band, std::span(windows).first(count), weights, panel, pixels, lookahead_);
        first += count;
      }
    }
  }

  void run_panel(const float* band, std::span<const int64_t> windows, const float* weights, const Panel& panel,
                 const Destination& pixels, Lookahead lookahead) const {
    const Destination to = outlet_.narrowed(pixels, panel.group, panel.first);
    PanelProduct product{.input = band + panel.group * band_.strides()[kGroup],
                         .windows = windows,
                         .columns = panel.columns,
                         .upcoming = weights + panel.offset,
                         .upcoming_floats = panel.width,
                         .lookahead = lookahead.output_pixels};
    for (const Slice& slice : slices_) {
      product.runs = slice.runs;
      product.weights = std::exchange(product.upcoming, product.upcoming + slice.depth * panel.width);
      if (lookahead.input_floats > 0) {
        product.upcoming = product.input + windows.front() + lookahead.input_floats;
        product.upcoming_floats = ceil_div(std::abs(windows.back() - windows.front()), slice.depth);
      }
      product.destination = &slice == &slices_.back() ? to : Destination{to.output, to.output_step, to.bias};
      routines_->multiply(product);
      product.continues = true;
    }
    outlet_.activate(to, std::ssize(windows), panel.columns);
  }

  const Routines* routines_;
  Slides slides_;
  int64_t pixels_;
  int64_t effort_;
  int64_t band_lines_;
  Band band_;
  PackedWeights weights_;
  std::vector<Slice> slices_;
  Outlet outlet_;
  bool joins_lines_;
  Lookahead lookahead_;
  bool shares_panels_ = false;
};

}  // namespace

Kernel compile_direct(const Filter& filter, Memory& memory) {
  const Filter flat = with_pixels_in_line(filter);
  return DirectFilter(flat, Band::lines_that_fit(flat), memory);
}

LineKernel compile_direct_lines(const Filter& filter, Memory& memory) { return DirectFilter(filter, 1, memory); }

}  // namespace tandem::cpu
