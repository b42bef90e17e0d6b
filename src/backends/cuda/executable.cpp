#include "backends/cuda/executable.h"

#include <algorithm>
#include <utility>

#include "backends/cuda/operations/lowering.h"
#include "backends/cuda/runtime/replay.h"
#include "backends/cuda/runtime/staging.h"

namespace tandem::cuda {
namespace {

/// Kernels index with 32 bits, which is markedly faster than with 64.
void require_addressable(const Plan& plan) {
  for (const Step& step : plan.steps) {
    for (const View& view : views_of(step.operation)) {
      const auto stored = static_cast<int64_t>(plan.buffers[view.buffer].bytes / size_of(view.type));
      if (std::in_range<int32_t>(std::max(view.size(), stored))) continue;
      refuse("a tensor of shape {} is past the CUDA back end's limit of 2^31 elements. Use a smaller batch or the CPU.",
             to_string(view.shape));
    }
  }
}

class CudaExecutable final : public Executable {
 public:
  CudaExecutable(const Plan& plan, Tuner& tuner) {
    Context context(plan, queue_, tuner, memory_, host_failure_);
    for (const View& view : plan.inputs) inputs_.emplace_back(view, context.address(view));
    for (const View& view : plan.outputs) outputs_.emplace_back(view, context.address(view));

    size_t workspace_bytes = 0;
    for (const Step& step : plan.steps) {
      steps_.push_back(std::visit([&](const auto& operation) { return lower(context, operation); }, step.operation));
      workspace_bytes = std::max(workspace_bytes, steps_.back().workspace_bytes);
    }
    // Candidates that lost may have needed more.
    queue_.resize_workspace(workspace_bytes);
    compute_ = Replay(queue_, [&] {
      for (const Routine& step : steps_) step.enqueue(queue_);
    });
    queue_.wait();
  }

  std::span<std::byte> input(size_t index) override { return inputs_[index].host_bytes(); }
  std::span<const std::byte> output(size_t index) const override { return outputs_[index].host_bytes(); }

  RunTimes run() override {
    started_.record(queue_);
    for (const Staging& input : inputs_) input.upload(queue_);
    uploaded_.record(queue_);
    compute_.enqueue(queue_);
    computed_.record(queue_);
    for (const Staging& output : outputs_) output.download(queue_);
    downloaded_.record(queue_);
    finish();
    return {uploaded_.ms_since(started_), computed_.ms_since(uploaded_), downloaded_.ms_since(computed_)};
  }

  /// Steps launched one by one would show the host's pace, so this replays a graph with an event after each.
  std::vector<double> profile() override {
    if (steps_.empty()) return {};
    if (marks_.empty()) capture_marked_compute();
    const double unmarked_ms = run().compute_ms;
    marked_compute_.enqueue(queue_);
    finish();

    // Each event takes as long as a small kernel. What they add to the run is taken off the steps, in equal shares.
    const double added_ms = std::max(marks_.back().ms_since(marks_.front()) - unmarked_ms, 0.0);
    const double mark_ms = added_ms / static_cast<double>(steps_.size());
    std::vector<double> times(steps_.size());
    for (size_t i = 0; i < times.size(); ++i) times[i] = std::max(marks_[i + 1].ms_since(marks_[i]) - mark_ms, 0.0);
    return times;
  }

 private:
  void finish() {
    queue_.wait();
    for (const Routine& step : steps_) {
      if (step.review) step.review();
    }
    if (host_failure_) std::rethrow_exception(std::exchange(host_failure_, nullptr));
  }

  void capture_marked_compute() {
    std::vector<Event> marks(steps_.size() + 1);
    marked_compute_ = Replay(queue_, [&] {
      marks.front().record_in_graph(queue_);
      for (size_t i = 0; i < steps_.size(); ++i) {
        steps_[i].enqueue(queue_);
        marks[i + 1].record_in_graph(queue_);
      }
    });
    marks_ = std::move(marks);
  }

  Queue queue_;
  std::vector<Memory> memory_;
  std::exception_ptr host_failure_;
  std::vector<Staging> inputs_;
  std::vector<Staging> outputs_;
  std::vector<Routine> steps_;

  Replay compute_;
  Event started_;
  Event uploaded_;
  Event computed_;
  Event downloaded_;

  std::vector<Event> marks_;
  Replay marked_compute_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const Plan& plan, Tuner& tuner) {
  require_addressable(plan);
  return std::make_unique<CudaExecutable>(plan, tuner);
}

}  // namespace tandem::cuda
