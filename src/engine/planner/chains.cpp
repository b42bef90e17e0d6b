#include "engine/planner/chains.h"

#include <algorithm>

namespace tandem {
namespace {

/// A thread's share of a smaller image stays in its core's cache anyway.
constexpr size_t kFewestBytes = size_t{256} << 10;
/// Of each thread. Where two shares meet, both threads make the lines that their windows have in common.
constexpr int64_t kFewestLines = 12;
/// And of the reader's output, so that the shares come out about even.
constexpr int64_t kFewestOutputLines = 4;
/// Each line takes a pass over the weights, which must repay it and leave room in the cache.
constexpr int64_t kFewestColumns = 16;
constexpr int64_t kMostWeights = 32 << 10;
/// A larger window has so much arithmetic that memory does not hold it up.
constexpr int64_t kMostWindowElements = 128;

/// A step that can run by lines.
struct Link {
  View input;
  View output;
  int64_t overlap;  ///< The lines that a window shares with the one above.
  bool can_follow;
};

int64_t overlap_of(const Window& window) {
  return std::max<int64_t>((window.kernel[0] - 1) * window.dilations[0] + 1 - window.strides[0], 0);
}

std::optional<Link> link_of(const Plan& plan, const Step& step) {
  if (const auto* pool = std::get_if<Pooling>(&step.operation); pool && pool->window.rank() == 2)
    return Link{pool->input, pool->output, overlap_of(pool->window), true};

  const auto* op = std::get_if<Convolution>(&step.operation);
  if (!op || !op->is_common() || !plan.constant_under(op->weights) || op->weights.size() > kMostWeights)
    return std::nullopt;
  const Window& window = op->window;
  const bool has_one_tap = window.kernel == Shape{1, 1};
  if (!has_one_tap && op->weights.size() / op->weights.shape[0] > kMostWindowElements) return std::nullopt;
  const bool has_pads = window.pads_begin != Shape{0, 0} || window.pads_end != Shape{0, 0};
  return Link{op->input, op->output, overlap_of(window), op->is_depthwise() || (has_one_tap && !has_pads)};
}

/// By buffer. The user counts too.
std::vector<int> count_uses(const Plan& plan) {
  std::vector<int> uses(plan.buffers.size());
  for (const Step& step : plan.steps) {
    for (const View& view : views_of(step.operation)) ++uses[view.buffer];
  }
  for (const View& view : plan.outputs) ++uses[view.buffer];
  return uses;
}

}  // namespace

void chain_steps(Plan& plan, int threads) {
  const std::vector<int> uses = count_uses(plan);
  // From the end, because the lines that two threads both make add up towards the start of a chain.
  int64_t shared_lines = 0;
  for (size_t index = plan.steps.size(); index-- > 1;) {
    const std::optional<Link> writer = link_of(plan, plan.steps[index - 1]);
    const std::optional<Link> reader = link_of(plan, plan.steps[index]);
    if (!writer || !reader) continue;
    const View& image = writer->output;
    const bool is_private = reader->input == image && uses[image.buffer] == 2 && image.is_dense(channels_last_order(4));
    const int64_t lines = image.shape[0] * image.shape[2];
    shared_lines =
        reader->overlap + (plan.steps[index].is_chained ? shared_lines * image.shape[2] / reader->output.shape[2] : 0);
    plan.steps[index - 1].is_chained =
        is_private && reader->can_follow && byte_count(image.type, image.shape) >= threads * kFewestBytes &&
        image.shape[3] >= kFewestColumns &&
        reader->output.shape[0] * reader->output.shape[2] >= threads * kFewestOutputLines &&
        lines >= threads * std::max(kFewestLines, 4 * shared_lines);
  }
}

}  // namespace tandem
