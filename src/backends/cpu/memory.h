#pragma once

#include <algorithm>

#include "backends/cpu/routines.h"
#include "backends/plan.h"

namespace tandem::cpu {

/// What an executable's kernels work in, and with.
class Memory {
 public:
  Memory(const Plan& plan, int threads, const Routines& routines)
      : plan_(&plan), threads_(threads), routines_(&routines), arena_(allocate(plan.arena_bytes)) {}

  int threads() const { return threads_; }
  const Routines& routines() const { return *routines_; }

  // Only while the plan is being compiled.
  bool is_constant(const View& view) const { return plan_->constant_under(view) != nullptr; }
  /// The view's first element. A constant is kept alive from here on.
  std::byte* address(const View& view);
  float* floats(const View& view) { return reinterpret_cast<float*>(address(view)); }
  /// The first element, for a kernel that packs a constant now and never reads it again.
  float* peek(const View& view) const { return reinterpret_cast<float*>(locate(view)); }
  /// Uninitialized, aligned, and valid as long as this is.
  std::byte* allocate(size_t bytes);
  float* allocate_floats(int64_t count) { return reinterpret_cast<float*>(allocate(count * sizeof(float))); }
  void reserve_shared_scratch(int64_t floats) { shared_floats_ = std::max(shared_floats_, floats); }
  void reserve_thread_scratch(int64_t floats) { thread_floats_ = std::max(thread_floats_, round_up(floats, 64)); }

  /// Ends compilation.
  void seal();
  // Valid once sealed. All kernels use the same, so nothing stays there from one to the next.
  float* shared_scratch() const { return scratch_ + threads_ * thread_floats_; }
  float* thread_scratch(int thread) const { return scratch_ + thread * thread_floats_; }

 private:
  std::byte* locate(const View& view) const;
  std::span<std::byte> add_slab(size_t bytes);

  const Plan* plan_;
  int threads_;
  const Routines* routines_;
  std::vector<std::shared_ptr<void>> slabs_;
  std::span<std::byte> unused_;  ///< The end of the slab that small requests share.
  std::byte* arena_;
  float* scratch_ = nullptr;
  int64_t shared_floats_ = 0;
  int64_t thread_floats_ = 0;
  std::vector<Tensor> constants_;
};

}  // namespace tandem::cpu
