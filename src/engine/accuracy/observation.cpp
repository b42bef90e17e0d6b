#include "engine/accuracy/observation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/accuracy/runnable_part.h"
#include "passes/passes.h"

namespace tandem {
namespace {

/// Gets a tensor's elements in each run.
struct Watcher {
  std::function<void(std::span<const float> elements)> see;  ///< Empty if they are of no interest.
  std::optional<size_t> innermost_axis;
};

using WatcherFor = std::function<Watcher(const std::string& name, const Shape& shape)>;

/// Nothing is fused or folded, since TensorRT may want the scale of any tensor of the file.
void observe(Graph graph, std::string_view stage, const WatcherFor& watcher_for, const Experiment& experiment) {
  keep_runnable_part(graph);
  const Graph as_read{.values = graph.values};
  widen_to_float32(graph);

  const auto probes_for = [&](const std::vector<std::string>& names) {
    std::vector<Probe> probes;
    for (const std::string& name : names) {
      if (!as_read.is_activation(name) || element_count(graph.shape(name)) == 0) continue;
      const Watcher watcher = watcher_for(name, graph.shape(name));
      const auto see = [watcher](std::span<const Tensor> seen) { watcher.see(seen[0].elements<float>()); };
      if (watcher.see) probes.push_back({{name}, see, watcher.innermost_axis});
    }
    return probes;
  };
  std::vector<Layer> layers{{.node = {.name = "the inputs"}, .probes = probes_for(graph.inputs)}};
  for (const Node& node : graph.nodes) layers.push_back({.node = node, .probes = probes_for(node.outputs)});
  graph.outputs.clear();
  experiment.run_all(stage, {std::move(graph), std::move(layers)});
}

/// Counting costs far more than finding the largest value, and half a million values tell a distribution nearly as
/// well as more would. The stride shares no factor with the size, so that it meets every channel.
int64_t stride_for(int64_t size, int64_t runs) {
  constexpr int64_t kCountedValues = 1 << 19;
  constexpr int64_t kLongestStride = 64;
  int64_t stride = std::clamp<int64_t>(size * runs / kCountedValues, 1, std::min(size, kLongestStride));
  while (std::gcd(stride, size) != 1) --stride;
  return stride;
}

}  // namespace

Histograms measure_histograms(const Graph& graph, const Sensitivities& sensitivities, const Experiment& experiment) {
  Histograms histograms;
  const auto watcher_for = [&](const std::string& name, const Shape& shape) -> Watcher {
    if (graph.scales.contains(name)) return {};
    const int64_t stride = stride_for(element_count(shape), experiment.samples.runs);
    const quant::Sensitivity sensitivity = sensitivities.contains(name) ? sensitivities.at(name) : quant::Sensitivity();
    const auto see = [=, &histogram = histograms[name]](std::span<const float> elements) {
      histogram.add(elements, stride, sensitivity);
    };
    return {see, sensitivity.gains.size() > 1 ? std::optional(sensitivity.axis) : std::nullopt};
  };
  observe(graph, "Calibrating", watcher_for, experiment);
  for (const Node& node : graph.nodes) {
    const auto holds_nan = [&](const std::string& name) {
      return histograms.contains(name) && std::isnan(histograms[name].largest());
    };
    if (std::ranges::none_of(node.outputs, holds_nan)) continue;
    refuse(
        "{} makes a NaN, though the samples have none. Check its weights, and that the samples are in the range that "
        "the model was trained on.",
        node.describe());
  }
  return histograms;
}

quant::Ranges measure_ranges(const Graph& graph, const Experiment& experiment) {
  quant::Ranges ranges;
  const auto watcher_for = [&](const std::string& name, const Shape&) -> Watcher {
    return {[&range = ranges[name]](std::span<const float> elements) {
      range = std::max(range, quant::largest_magnitude(elements));
    }};
  };
  observe(graph, "Measuring ranges", watcher_for, experiment);
  return ranges;
}

quant::StatisticsByTensor measure_channels(const Graph& graph, const Experiment& experiment) {
  quant::StatisticsByTensor statistics;
  const auto watcher_for = [&](const std::string& name, const Shape& shape) -> Watcher {
    if (shape.size() < 2) return {};
    const int64_t channels = shape[1];
    const int64_t per_channel = element_count(shape) / channels * experiment.samples.runs;
    quant::ChannelStatistics& seen = statistics[name] = {std::vector<float>(channels), std::vector<double>(channels)};
    const auto see = [&seen, channels, share = 1 / static_cast<double>(per_channel)](std::span<const float> elements) {
      for (const float* pixel = elements.data(); pixel != elements.data() + elements.size(); pixel += channels) {
        for (int64_t channel = 0; channel < channels; ++channel) {
          seen.largest[channel] = std::max(seen.largest[channel], std::abs(pixel[channel]));
          seen.energy[channel] += share * pixel[channel] * pixel[channel];
        }
      }
    };
    return {see, 1};
  };
  observe(graph, "Measuring channels", watcher_for, experiment);
  return statistics;
}

}  // namespace tandem
