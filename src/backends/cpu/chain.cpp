#include "backends/cpu/chain.h"

#include "backends/cpu/spans.h"
#include "backends/stopwatch.h"

namespace tandem::cpu {
namespace {

/// In whole cache lines.
int64_t room_for(const Ring& ring) { return round_up(ring.lines * ring.line_floats, 16); }

}  // namespace

Chain::Chain(std::span<const Step> steps, Memory& memory) : memory_(&memory) {
  for (const Step& step : steps) {
    if (const auto* pooling = std::get_if<Pooling>(&step.operation)) {
      add_stage(*pooling, memory);
    } else {
      add_stage(std::get<Convolution>(step.operation), memory);
    }
  }
  std::vector<Progress> progress(stages_.size());
  for (size_t index = 1; index < stages_.size(); ++index) {
    const Slide& down = stages_[index].down;
    Ring& ring = progress[index - 1].output;
    ring = {.lines = std::min(down.reach(1), down.inputs), .line_floats = stages_[index - 1].line_floats};
    ring_floats_ += room_for(ring);
  }
  for (int thread = 0; thread < memory.threads(); ++thread)
    progress_.insert(progress_.end(), progress.begin(), progress.end());
  // The stages have the threads' own scratch to themselves, and with constant weights no use for this.
  memory.reserve_shared_scratch(memory.threads() * ring_floats_);
}

template <class Op>
void Chain::add_stage(const Op& op, Memory& memory) {
  const Shape& shape = op.output.shape;
  stages_.push_back({compile_lines(op, memory), slides_of(op.window, op.input)[1], shape[1] * shape[3]});
  images_ = shape[0];
  elements_ += op.output.size();
}

std::vector<double> Chain::profile() const {
  std::vector<double> times(stages_.size());
  run_timing(times);
  return times;
}

void Chain::run_timing(std::span<double> times) const {
  const int64_t height = stages_.back().down.outputs;
  parallel_shares(images_ * height, elements_, [&](int64_t first, int64_t end, int thread) {
    for (int64_t batch = first / height; batch * height < end; ++batch) {
      run_lines(batch, std::max<int64_t>(first - batch * height, 0), std::min(end - batch * height, height), thread,
                first == 0 ? times : std::span<double>());
    }
  });
}

void Chain::run_lines(int64_t batch, int64_t first, int64_t end, int thread, std::span<double> times) const {
  const std::span progress = std::span(progress_).subspan(thread * stages_.size(), stages_.size());
  float* room = memory_->shared_scratch() + thread * ring_floats_;
  for (Progress& each : progress) {
    each.next_line = 0;
    each.output.data = std::exchange(room, room + room_for(each.output));
  }
  for (progress.back().next_line = first; progress.back().next_line < end;) {
    const size_t index = choose_stage(progress);
    const int64_t y = progress[index].next_line++;
    const Line line{.batch = batch,
                    .y = y,
                    .thread = thread,
                    .input = index > 0 ? &progress[index - 1].output : nullptr,
                    .output = index + 1 < stages_.size() ? progress[index].output.line(y) : nullptr};
    const auto run = [&] { stages_[index].kernel(line); };
    if (times.empty()) {
      run();
    } else {
      times[index] += milliseconds_of(run);
    }
  }
}

/// The last that has all the input for its next line. On the way, the stages skip the lines that no window reads.
size_t Chain::choose_stage(std::span<Progress> progress) const {
  size_t index = stages_.size() - 1;
  for (; index > 0; --index) {
    const Slide& down = stages_[index].down;
    const int64_t top = progress[index].next_line * down.stride - down.pad;
    int64_t& made = progress[index - 1].next_line;
    made = std::max(made, top);
    if (made >= std::min(top + down.reach(1), down.inputs)) break;
  }
  return index;
}

}  // namespace tandem::cpu
