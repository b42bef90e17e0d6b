#include "engine/timing.h"

#include <algorithm>
#include <future>
#include <numeric>

#include "backends/stopwatch.h"

namespace tandem {
namespace {

/// Calls `work(context)` for all at once; for the first on this thread.
template <class Work>
auto start_all(std::span<Context> contexts, const Work& work) {
  std::vector<std::future<std::invoke_result_t<Work, Context&>>> results;
  results.reserve(contexts.size());
  for (Context& context : contexts)
    results.push_back(
        std::async(results.empty() ? std::launch::deferred : std::launch::async, work, std::ref(context)));
  return results;
}

Timing time_stream(Context& context, const TimingOptions& options, const Stopwatch& clock, size_t most_records) {
  Timing timing{.wall_ms = clock.ms()};
  while (timing.count < std::max<int64_t>(options.iterations, 1) || timing.wall_ms < 1000 * options.duration_s) {
    const RunTimes times = context.run();
    if (options.record_all || timing.iterations.size() < most_records) {
      timing.iterations.push_back({timing.wall_ms, times.upload_ms, times.compute_ms, times.download_ms});
    }
    ++timing.count;
    timing.wall_ms = clock.ms();
  }
  return timing;
}

}  // namespace

Timing time_runs(std::span<Context> contexts, const TimingOptions& options) {
  const auto warm_up = [&](Context& context) {
    for (const Stopwatch clock; clock.ms() < options.warm_up_ms;) context.run();
  };
  for (auto& stream : start_all(contexts, warm_up)) stream.get();

  constexpr size_t kMostRecords = 200'000;
  const Stopwatch clock;
  const auto time = [&](Context& context) {
    return time_stream(context, options, clock, kMostRecords / contexts.size());
  };
  Timing all{.streams = static_cast<int>(contexts.size())};
  for (auto& stream : start_all(contexts, time)) {
    const Timing own = stream.get();
    all.count += own.count;
    all.wall_ms = std::max(all.wall_ms, own.wall_ms);
    all.iterations.insert(all.iterations.end(), own.iterations.begin(), own.iterations.end());
  }
  std::ranges::stable_sort(all.iterations, {}, &Iteration::start_ms);
  return all;
}

void profile_layers(Context& context, int64_t runs, std::vector<LayerInfo>& layers) {
  std::vector<std::vector<double>> times(layers.size());
  for (int64_t run = 0; run < runs; ++run) {
    const std::vector<double> layer_ms = context.profile();
    for (size_t layer = 0; layer < layers.size(); ++layer) times[layer].push_back(layer_ms[layer]);
  }
  for (size_t layer = 0; layer < layers.size(); ++layer) {
    std::ranges::sort(times[layer]);
    layers[layer].total_ms = std::accumulate(times[layer].begin(), times[layer].end(), 0.0);
    layers[layer].median_ms = std::midpoint(times[layer][(runs - 1) / 2], times[layer][runs / 2]);
  }
}

}  // namespace tandem
