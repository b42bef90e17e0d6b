#pragma once

#include <functional>
#include <span>
#include <vector>

#include "backends/cuda/runtime/handles.h"

struct cudnnContext;
struct cublasLtContext;

namespace tandem::cuda {

/// A stream, with what the work on it shares: one workspace and the libraries' handles.
class Queue {
 public:
  Queue();

  cudaStream_t stream() const { return stream_; }
  /// Until all that was enqueued is done.
  void wait() const;
  /// The source may go once this returns.
  Memory upload(std::span<const std::byte> bytes) const;

  std::span<std::byte> workspace() const { return {workspace_.get(), workspace_bytes_}; }
  /// Moves the workspace, so no graph captured before may be replayed after.
  void resize_workspace(size_t bytes);

  // Made on first use, because each loads a large library.
  cudnnContext* cudnn();
  cublasLtContext* cublas();

 private:
  struct Libraries;

  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Memory workspace_;
  size_t workspace_bytes_ = 0;
  std::shared_ptr<Libraries> libraries_;
};

/// Enqueues work and returns at once. It neither allocates device memory nor waits, so a graph can capture it.
using Launch = std::function<void(Queue&)>;

/// The launches that do one step's work, with the memory that they need beside the plan's.
struct Routine {
  std::vector<Launch> launches;
  std::vector<Memory> memory;
  size_t workspace_bytes = 0;
  /// If set, looks after each run at what the kernels found wrong with their data.
  std::function<void()> review;

  void enqueue(Queue& queue) const;
};

/// Binds a kernel's arguments to the function that launches it.
template <class Function, class... Arguments>
Launch bind_kernel(Function* launch, Arguments... arguments) {
  return [=](const Queue& queue) {
    launch(arguments..., queue.stream());
    check(cudaGetLastError(), "cudaLaunchKernel");
  };
}

}  // namespace tandem::cuda
