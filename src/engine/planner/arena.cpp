#include "engine/planner/arena.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace tandem {
namespace {

/// Best fit, with neighbouring gaps merged. The arena grows only when no gap will do.
class Allocator {
 public:
  size_t allocate(size_t bytes) {
    const auto fit = by_size_.lower_bound({bytes, 0});
    if (fit != by_size_.end()) {
      const auto [size, offset] = *fit;
      erase_gap(offset);
      if (size > bytes) add_gap(offset + bytes, size - bytes);
      return offset;
    }
    const size_t offset = take_gap_ending_at(end_);
    if (__builtin_add_overflow(offset, bytes, &end_)) refuse("the model needs more memory than can be addressed.");
    return offset;
  }

  void release(size_t offset, size_t bytes) {
    const size_t start = take_gap_ending_at(offset);
    const size_t end = offset + bytes;
    add_gap(start, end - start + (by_offset_.contains(end) ? erase_gap(end) : 0));
  }

  size_t end() const { return end_; }

 private:
  void add_gap(size_t offset, size_t size) {
    by_offset_.emplace(offset, size);
    by_size_.emplace(size, offset);
  }

  size_t erase_gap(size_t offset) {
    const size_t size = by_offset_.extract(offset).mapped();
    by_size_.erase({size, offset});
    return size;
  }

  /// Returns where the gap starts, or `position` if there is none.
  size_t take_gap_ending_at(size_t position) {
    const auto after = by_offset_.lower_bound(position);
    if (after == by_offset_.begin()) return position;
    const auto [offset, size] = *std::prev(after);
    return offset + size == position ? position - erase_gap(offset) : position;
  }

  std::map<size_t, size_t> by_offset_;
  std::set<std::pair<size_t, size_t>> by_size_;
  size_t end_ = 0;
};

/// The steps of a chain run together, so all that they have in the arena counts for the last.
std::vector<std::vector<View>> views_by_step(const Plan& plan) {
  std::vector<std::vector<View>> touched(plan.steps.size());
  std::vector<View> views;
  std::set<size_t> handed_over;
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    const Operation& operation = plan.steps[index].operation;
    std::ranges::copy(views_of(operation), std::back_inserter(views));
    if (plan.steps[index].is_chained) {
      const auto* pooling = std::get_if<Pooling>(&operation);
      handed_over.insert((pooling ? pooling->output : std::get<Convolution>(operation).output).buffer);
    } else {
      std::erase_if(views, [&](const View& view) { return handed_over.contains(view.buffer); });
      touched[index] = std::exchange(views, {});
    }
  }
  return touched;
}

}  // namespace

void lay_out_arena(Plan& plan) {
  const std::vector<std::vector<View>> touched = views_by_step(plan);
  std::vector<size_t> last_step(plan.buffers.size());
  for (size_t step = 0; step < touched.size(); ++step) {
    for (const View& view : touched[step]) last_step[view.buffer] = step;
  }

  Allocator allocator;
  std::vector<bool> live(plan.buffers.size());
  const auto room_for = [&](const Buffer& buffer) {
    return (std::max<size_t>(buffer.bytes, 1) + kArenaAlignment - 1) / kArenaAlignment * kArenaAlignment;
  };
  const auto allocate = [&](const View& view) {
    Buffer& buffer = plan.buffers[view.buffer];
    if (buffer.constant || live[view.buffer]) return;
    buffer.arena_offset = allocator.allocate(room_for(buffer));
    live[view.buffer] = true;
  };

  for (const std::vector<View>* bindings : {&plan.inputs, &plan.outputs}) {
    for (const View& view : *bindings) {
      allocate(view);
      last_step[view.buffer] = plan.steps.size();
    }
  }
  for (size_t step = 0; step < plan.steps.size(); ++step) {
    for (const View& view : touched[step]) allocate(view);
    for (const View& view : touched[step]) {
      if (!live[view.buffer] || last_step[view.buffer] != step) continue;
      allocator.release(plan.buffers[view.buffer].arena_offset, room_for(plan.buffers[view.buffer]));
      live[view.buffer] = false;
    }
  }
  plan.arena_bytes = allocator.end();
}

}  // namespace tandem
