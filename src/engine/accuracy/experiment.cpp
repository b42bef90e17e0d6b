#include "engine/accuracy/experiment.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "backends/cpu/cpu_backend.h"
#include "engine/engine.h"

namespace tandem {
namespace {

/// Each has a copy of the weights, and large ones keep the processors busy anyway.
int worker_count(const Graph& graph, int64_t runs) {
  constexpr int64_t kMostWorkers = 8;
  constexpr size_t kMostWeightBytes = size_t{256} << 20;
  const auto affordable = static_cast<int64_t>(kMostWeightBytes / (weight_bytes(graph) + 1));
  return static_cast<int>(
      std::clamp<int64_t>(std::min<int64_t>({cpu::processor_count(), runs, affordable}), 1, kMostWorkers));
}

void make_exclusive(Probe& probe) {
  probe.see = [see = probe.see, mutex = std::make_shared<std::mutex>()](std::span<const Tensor> values) {
    const std::scoped_lock lock(*mutex);
    see(values);
  };
}

}  // namespace

void Experiment::report(std::string_view stage, int64_t done, int64_t total) const {
  if (progress) progress(stage, done, total);
}

void Experiment::run_all(std::string_view stage, Specialization model) const {
  for (Layer& layer : model.layers) std::ranges::for_each(layer.probes, make_exclusive);
  const int workers = worker_count(model.graph, samples.runs);
  std::mutex mutex;
  std::condition_variable changed;
  int64_t done = 0;
  std::atomic<int64_t> next = 0;
  std::map<int64_t, std::exception_ptr> failures;  // By run, so that the same one is told every time.

  const auto work = [&](const std::stop_token& abandoned) {
    int64_t run = -1;
    try {
      Context context = context_for(model, cpu::processor_count() / workers);
      while (!abandoned.stop_requested() && (run = next++) < samples.runs) {
        context.run_on(samples.inputs(run));
        const std::scoped_lock lock(mutex);
        ++done;
        changed.notify_one();
      }
    } catch (...) {
      next = samples.runs;
      const std::scoped_lock lock(mutex);
      failures[run] = std::current_exception();
      changed.notify_one();
    }
  };
  std::vector<std::jthread> threads(workers);
  for (std::jthread& thread : threads) thread = std::jthread(work);
  // The listener runs on the caller's thread, which is the only one where Python sees Ctrl-C.
  for (int64_t reported = 0; reported < samples.runs;) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return done > reported || !failures.empty(); });
    if (!failures.empty()) break;
    lock.unlock();
    report(stage, ++reported * samples.count / samples.runs, samples.count);
  }
  for (std::jthread& thread : threads) thread.join();
  if (!failures.empty()) std::rethrow_exception(failures.begin()->second);
}

Context context_for(const Specialization& model, int threads) {
  return {model, Precision::Fp32, *cpu::make_backend(threads)};
}

}  // namespace tandem
