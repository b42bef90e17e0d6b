#include "backends/cuda/runtime/tuner.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "backends/cuda/runtime/replay.h"
#include "graph/errors.h"

namespace tandem::cuda {
namespace {

/// The least of several timings: noise only ever adds.
double best_ms(const Queue& queue, int trials, const std::function<void()>& enqueue_work) {
  Event start;
  Event stop;
  double best = INFINITY;
  for (int trial = 0; trial < trials; ++trial) {
    start.record(queue);
    enqueue_work();
    stop.record(queue);
    queue.wait();
    best = std::min(best, stop.ms_since(start));
  }
  return best;
}

/// Most kernels are shorter than the host's call to launch them, so they are timed as they will run: in a graph.
double measure_ms(Queue& queue, const Routine& routine) {
  constexpr double kTrialMs = 0.3;
  constexpr double kMaxRepeats = 16;
  constexpr int kTrials = 3;

  if (routine.workspace_bytes > queue.workspace().size()) queue.resize_workspace(routine.workspace_bytes);
  // The first launch also loads the kernel.
  const double rough_ms = best_ms(queue, 2, [&] { routine.enqueue(queue); });
  if (rough_ms > kTrialMs) return rough_ms;
  const double repeats = std::min(std::ceil(kTrialMs / rough_ms), kMaxRepeats);
  const Replay replay(queue, [&] {
    for (int i = 0; i < static_cast<int>(repeats); ++i) routine.enqueue(queue);
  });
  return best_ms(queue, kTrials, [&] { replay.enqueue(queue); }) / repeats;
}

/// Timing would always choose the same few kernels, so tests draw one by lot.
void narrow_for_tests(const std::string& problem, Candidates& candidates) {
  const char* wanted = std::getenv("TANDEM_CUDA_KERNELS");
  if (wanted == nullptr || candidates.empty()) return;
  const auto is_unwanted = [&](const Candidate& each) { return each.name.find(wanted) == std::string::npos; };
  if (!std::ranges::all_of(candidates, is_unwanted)) std::erase_if(candidates, is_unwanted);
  std::swap(candidates.front(), candidates[std::hash<std::string>()(problem) % candidates.size()]);
  for (Candidate& candidate : candidates) candidate.is_last_resort = true;
}

std::pair<std::string, Routine> fastest(Queue& queue, const std::string& problem, const Candidates& candidates) {
  // All stay alive to the end, so that those with one layout share their packed weights.
  std::vector<Routine> routines(candidates.size());
  std::optional<size_t> winner;
  double winner_ms = INFINITY;
  std::string failure = "the libraries offer none";
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (winner && candidates[i].is_last_resort) continue;
    try {
      routines[i] = candidates[i].build();
      const double ms = measure_ms(queue, routines[i]);
      if (ms < winner_ms) {
        winner = i;
        winner_ms = ms;
      }
    } catch (const Refusal& refusal) {
      failure = refusal.what();
      queue.wait();  // Throws if the failure has left the device unusable.
    }
  }
  if (!winner) refuse("no kernel can run the {}: {}", problem, failure);
  return {candidates[*winner].name, std::move(routines[*winner])};
}

}  // namespace

Routine Tuner::choose(Queue& queue, const std::string& problem, const std::vector<Family>& families) {
  // Held throughout, since two threads that timed at once would disturb each other.
  const std::scoped_lock lock(mutex_);
  const std::string key = fmt::format("{}: {}", setting_, problem);
  const auto known = known_.find(key);
  Candidates candidates;
  for (const Family& family : families) {
    for (Candidate& candidate : family()) {
      if (known != known_.end() && candidate.name == known->second) {
        used_.insert(*known);
        return candidate.build();
      }
      candidates.push_back(std::move(candidate));
    }
  }

  narrow_for_tests(problem, candidates);
  auto [name, routine] = fastest(queue, problem, candidates);
  used_[key] = known_[key] = name;
  return std::move(routine);
}

void Tuner::adopt(const KernelChoices& choices) {
  const std::scoped_lock lock(mutex_);
  known_.insert(choices.begin(), choices.end());
}

KernelChoices Tuner::choices() const {
  const std::scoped_lock lock(mutex_);
  return used_;
}

}  // namespace tandem::cuda
