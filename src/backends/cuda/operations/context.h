#pragma once

#include <exception>
#include <map>

#include "backends/cuda/runtime/queue.h"
#include "backends/plan.h"

namespace tandem::cuda {

class Tuner;

/// All that lowering an operation can use. It lasts for one compilation; what it refers to lasts longer.
class Context {
 public:
  /// Allocates the arena. That and the constants are added to `memory`.
  Context(const Plan& plan, Queue& plan_queue, Tuner& shared_tuner, std::vector<Memory>& memory,
          std::exception_ptr& failure);

  bool is_constant(const View& view) const { return plan_.constant_under(view) != nullptr; }

  DataType working_type() const { return plan_.working_type; }

  /// Of the view's first element. A constant is uploaded when it is first asked for.
  void* address(const View& view);

  /// The address of a dense, aligned copy with this type and axis order; row-major by default.
  /// A constant is copied now, once for all who ask. Anything else is copied by a launch added to `routine`.
  void* pack(Routine& routine, const View& view, DataType type, std::vector<size_t> order = {});

  /// Calls `use` with the address of a constant's first element, on the device until the work it enqueues is done.
  void borrow(const View& view, const std::function<void(void*)>& use);

  Queue& queue;
  Tuner& tuner;
  /// Where a host call leaves its exception, for the run to throw.
  std::exception_ptr& host_failure;

 private:
  struct PackedConstant {
    View source;
    View layout;
    /// Routines own it, so the layouts that only losing candidates wanted are freed with them.
    std::weak_ptr<std::byte> memory;
  };

  Memory pack_constant(const View& view, const View& layout);

  const Plan& plan_;
  std::vector<Memory>& memory_;
  std::byte* arena_;
  std::map<size_t, std::byte*> uploaded_;
  std::map<size_t, std::vector<PackedConstant>> packed_;
};

}  // namespace tandem::cuda
