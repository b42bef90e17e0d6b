#include "backends/cuda/operations/context.h"

#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/lowering.h"

namespace tandem::cuda {
namespace {

std::byte* first_element(std::byte* buffer, const View& view) { return buffer + view.offset * size_of(view.type); }

Memory allocate_for(const View& layout) { return allocate_on_device(byte_count(layout.type, layout.shape)); }

}  // namespace

Context::Context(const Plan& plan, Queue& plan_queue, Tuner& shared_tuner, std::vector<Memory>& memory,
                 std::exception_ptr& failure)
    : queue(plan_queue),
      tuner(shared_tuner),
      host_failure(failure),
      plan_(plan),
      memory_(memory),
      arena_(memory.emplace_back(allocate_on_device(plan.arena_bytes)).get()) {
  // Candidates are timed on what lies here.
  if (arena_) TANDEM_CHECK(cudaMemsetAsync(arena_, 0, plan.arena_bytes, queue.stream()));
}

void* Context::address(const View& view) {
  const Buffer& buffer = plan_.buffers[view.buffer];
  if (!buffer.constant) return first_element(arena_ + buffer.arena_offset, view);
  std::byte*& uploaded = uploaded_[view.buffer];
  if (!uploaded) uploaded = memory_.emplace_back(queue.upload(buffer.constant->bytes())).get();
  return first_element(uploaded, view);
}

void* Context::pack(Routine& routine, const View& view, DataType type, std::vector<size_t> order) {
  if (order.empty()) order = row_major_order(view.rank());
  const View layout = dense_view(type, view.shape, order);
  if (is_constant(view)) return routine.memory.emplace_back(pack_constant(view, layout)).get();

  void* packed = routine.memory.emplace_back(allocate_for(layout)).get();
  routine.launches.push_back(copy(view, address(view), layout, packed));
  return packed;
}

void Context::borrow(const View& view, const std::function<void(void*)>& use) {
  const Memory original = queue.upload(plan_.constant_under(view)->bytes());
  use(first_element(original.get(), view));
  queue.wait();
}

Memory Context::pack_constant(const View& view, const View& layout) {
  std::vector<PackedConstant>& earlier = packed_[view.buffer];
  for (const PackedConstant& each : earlier) {
    if (Memory memory = each.memory.lock(); memory && each.source == view && each.layout == layout) return memory;
  }
  // The device transposes and converts far faster than the host.
  Memory packed = allocate_for(layout);
  borrow(view, [&](void* original) { copy(view, original, layout, packed.get())(queue); });
  earlier.push_back({view, layout, packed});
  return packed;
}

}  // namespace tandem::cuda
