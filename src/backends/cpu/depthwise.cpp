#include "backends/cpu/outlet.h"
#include "backends/cpu/panels.h"

namespace tandem::cpu {
namespace {

class DepthwiseFilter {
 public:
  DepthwiseFilter(const Filter& filter, Memory& memory)
      : routines_(&memory.routines().for_channels(filter.groups())),
        first_line_{.image = memory.floats(filter.input),
                    .pixel_step = filter.input.strides[kWidth],
                    .channels = filter.groups(),
                    .width = filter.slides[2],
                    .kernel_height = filter.slides[1].kernel},
        slides_(filter.slides),
        images_(filter.input.shape[kBatch]),
        image_step_(filter.input.strides[kBatch]),
        effort_(filter.effort()),
        depths_(spans_of(filter.slides[0], filter.input.strides[kDepth])),
        heights_(spans_of(filter.slides[1], filter.input.strides[kHeight])),
        // The groups are the columns of a single panel.
        weights_(filter.weights.permuted({1, 0, 2, 3, 4, 5}), routines_->lanes, filter.groups(), memory),
        outlet_(filter, memory) {}

  void operator()() const {
    const float* weights = weights_.refreshed();
    parallel_lines(images_, slides_, effort_,
                   [&](const Line& line, int64_t first, int64_t end) { convolve(line, first, end, weights); });
  }

  void operator()(const Line& line) const { convolve(line, 0, slides_[2].outputs, weights_.refreshed()); }

 private:
  void convolve(const Line& line, int64_t first, int64_t end, const float* weights) const {
    DepthwiseLine work = first_line_;
    work.image = line.input ? line.input->data : work.image + line.batch * image_step_;
    work.depth = depths_[line.depth];
    work.height = line.input ? line.input->wrapped(heights_[line.y]) : heights_[line.y];
    work.width.pad -= first * work.width.stride;
    work.width.outputs = end - first;
    work.weights = weights;
    work.destination = outlet_.at(line);
    work.destination.skip(first);
    routines_->convolve_depthwise(work);
    outlet_.activate(work.destination, work.width.outputs, work.channels);
  }

  const Routines* routines_;
  DepthwiseLine first_line_;
  Slides slides_;
  int64_t images_;
  int64_t image_step_;
  int64_t effort_;
  std::vector<Span> depths_;
  std::vector<Span> heights_;
  PackedWeights weights_;
  Outlet outlet_;
};

}  // namespace

bool suits_depthwise(const Filter& filter) {
  const auto is_channels_last = [](const View& image) { return image.strides[kGroup] == 1; };
  return filter.groups() > 1 && filter.inputs() == 1 && filter.outputs() == 1 && is_channels_last(filter.input) &&
         is_channels_last(filter.output) && is_channels_last(filter.residual.value_or(filter.output));
}

Kernel compile_depthwise(const Filter& filter, Memory& memory) { return DepthwiseFilter(filter, memory); }
LineKernel compile_depthwise_lines(const Filter& filter, Memory& memory) { return DepthwiseFilter(filter, memory); }

}  // namespace tandem::cpu
