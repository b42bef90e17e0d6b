#include "backends/cpu/memory.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "graph/host_memory.h"

namespace tandem::cpu {

// A run streams through all the weights, so with small pages it would miss the TLB every 4 KiB.
std::span<std::byte> Memory::add_slab(size_t bytes) {
  constexpr size_t kHugePage = size_t{2} << 20;
  void* slab = nullptr;
  if (posix_memalign(&slab, kHugePage, bytes) != 0) throw std::bad_alloc();
  slabs_.emplace_back(slab, std::free);
  madvise(slab, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(slab), bytes};
}

std::byte* Memory::allocate(size_t bytes) {
  // Small requests share a slab, to fill its pages. What is left of it is never touched, and takes no memory.
  constexpr size_t kSharedSlab = size_t{32} << 20;
  if (bytes > kSharedSlab / 8) return add_slab(bytes).data();
  bytes = round_up(static_cast<int64_t>(bytes), kArenaAlignment);
  if (bytes >= unused_.size()) unused_ = add_slab(kSharedSlab);
  return std::exchange(unused_, unused_.subspan(bytes)).data();
}

std::byte* Memory::locate(const View& view) const {
  const Buffer& buffer = plan_->buffers[view.buffer];
  std::byte* start = buffer.constant ? buffer.constant->bytes().data() : arena_ + buffer.arena_offset;
  return start + view.offset * static_cast<int64_t>(size_of(view.type));
}

std::byte* Memory::address(const View& view) {
  if (const Tensor* constant = plan_->constant_under(view)) constants_.push_back(*constant);
  return locate(view);
}

void Memory::seal() {
  // This also brings the pages in, which the first run would otherwise pay for.
  std::memset(arena_, 0, plan_->arena_bytes);
  const int64_t scratch = add_dimensions(multiply_dimensions(threads_, thread_floats_), shared_floats_);
  // Only huge pads ask for much, and asking the kernel takes time.
  if (scratch > 1 << 24) require_memory("its scratch space", scratch * sizeof(float), free_host_memory());
  scratch_ = allocate_floats(scratch);
  plan_ = nullptr;
}

}  // namespace tandem::cpu
