#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "report/exec_views.h"
#include "report/phrases.h"
#include "report/text.h"

namespace tandem::report {
namespace {

std::string device_of(const LayerInfo& layer) { return layer.device == Device::Dla ? "DLA (emulated)" : "GPU"; }

std::string input_text(const ExecResult& result, size_t index) {
  const ShapeRange& range = result.engine.ranges[index];
  std::string text = tensor_text(result.inputs[index]);
  if (range.min != range.max) text += fmt::format(" (serves {} to {})", shape_text(range.min), shape_text(range.max));
  if (result.engine.max_sequential_batch > 1)
    text += fmt::format(" (serves batch 1 to {})", result.engine.max_sequential_batch);
  return text;
}

std::string engine_section(const ExecResult& result) {
  const EngineInfo& engine = result.engine;
  std::string text =
      labelled("Engine", fmt::format("{} in {}: {}, {} of weights (model {:016x}, tandem {})", engine.model_name,
                                     capitals_for(engine.precision), counted(result.layers.size(), "layer"),
                                     human_bytes(result.weight_bytes), engine.model_fingerprint, engine.built_by));
  if (engine.dla) {
    const size_t on_dla = std::ranges::count(result.layers, Device::Dla, &LayerInfo::device);
    const size_t on_gpu = std::ranges::count_if(
        result.layers, [](const LayerInfo& layer) { return layer.device == Device::Gpu && !layer.origins.empty(); });
    text += labelled("DLA", fmt::format("core {}, emulated: {} in {}, and {} on the GPU", engine.dla->core,
                                        counted(on_dla, "layer"), counted(engine.dla->subgraphs, "subgraph"), on_gpu));
    text += labelled("", "as predicted for the " + engine.dla->description);
  }
  for (size_t i = 0; i < result.inputs.size(); ++i) text += labelled("Input", input_text(result, i));
  for (const TensorInfo& output : result.outputs) text += labelled("Output", tensor_text(output));
  if (!result.saved_engine.empty()) text += labelled("Saved", result.saved_engine.string());
  if (!result.backend.empty())
    text += labelled("Runs on", fmt::format("{}, in an arena of {}", result.backend, human_bytes(result.arena_bytes)));
  return text;
}

std::string layers_section(const ExecResult& result) {
  Table table({{"Device"}, {"In"}, {"Op"}, {"Output"}, {"Layer"}});
  for (const LayerInfo& layer : result.layers) {
    std::vector<std::string> shapes;
    std::ranges::transform(layer.output_shapes, std::back_inserter(shapes), shape_text);
    table.add({device_of(layer), std::string(capitals_for(layer.precision)), layer.op,
               fmt::to_string(fmt::join(shapes, ", ")), layer.name});
  }
  return "\nLayers\n" + table.str();
}

std::string averages_section(const Timing& timing, size_t group) {
  // A fast model gives thousands of groups; an even choice of them shows any drift as well.
  constexpr size_t kMostLines = 20;
  const size_t groups = timing.iterations.size() / group;
  std::string text = groups > 0 ? "\n" : "";
  for (size_t index = 0; index < groups; index += (groups + kMostLines - 1) / kMostLines) {
    const auto runs = std::span(timing.iterations).subspan(index * group, group);
    const Timing part{.iterations = {runs.begin(), runs.end()}};
    text += fmt::format("Average on {} from run {}: compute {:.4f} ms, latency {:.4f} ms\n", counted(group, "run"),
                        index * group + 1, statistics_of(part, &Iteration::compute_ms).mean(),
                        statistics_of(part, &Iteration::latency_ms).mean());
  }
  return text;
}

std::string timing_section(const ExecResult& result, const std::vector<double>& percentiles) {
  const Timing& timing = result.timing;
  const auto row = [&](std::string_view label, const Statistics& times) {
    std::string text = fmt::format("{}: min = {:.4f} ms, max = {:.4f} ms, mean = {:.4f} ms, median = {:.4f} ms", label,
                                   times.min(), times.max(), times.mean(), times.median());
    for (const double percent : percentiles)
      text += fmt::format(", {}% = {:.4f} ms", percent, times.percentile(percent));
    return text + '\n';
  };
  const std::string streams = timing.streams > 1 ? fmt::format(" on {} streams", timing.streams) : "";
  std::string text = fmt::format("\nThroughput: {:.2f} qps ({}{} in {:.3f} s)\n", runs_per_second(timing),
                                 counted(timing.count, "run"), streams, timing.wall_ms / 1000);
  text += row("Latency", statistics_of(timing, &Iteration::latency_ms));
  if (statistics_of(timing, &Iteration::upload_ms).max() > 0)
    text += row("Compute", statistics_of(timing, &Iteration::compute_ms));
  if (result.engine.dla) text += "These are the emulation's times on this machine, not a board's.\n";
  return text;
}

std::string profile_section(const ExecResult& result) {
  Table table({{"Mean ms", kRight}, {"Median ms", kRight}, {"%", kRight}, {"Device"}, {"Op"}, {"Layer"}});
  const std::vector<double> percentages = time_percentages(result.layers);
  for (size_t i = 0; i < result.layers.size(); ++i) {
    const LayerInfo& layer = result.layers[i];
    table.add({fmt::format("{:.4f}", layer.total_ms / static_cast<double>(result.profiled_runs)),
               fmt::format("{:.4f}", layer.median_ms), fmt::format("{:.1f}", percentages[i]), device_of(layer),
               layer.op, layer.name});
  }
  return fmt::format("\nProfile of {}\n{}", counted(result.profiled_runs, "run"), table.str());
}

std::string outputs_section(const ExecResult& result) {
  std::string text = "\nOutput tensors\n";
  for (const TensorInfo& output : result.outputs) {
    text += fmt::format("{}: ({})\n", printable(output.name), dimensions_of(output.shape));
    text += std::visit([](const auto& values) { return fmt::format("{}\n", fmt::join(values, " ")); }, output.values);
  }
  return text;
}

}  // namespace

std::string tensor_text(const TensorInfo& tensor) {
  return fmt::format("{}: {} {}", tensor.name, tensor.type, shape_text(tensor.shape));
}

std::string dimensions_of(const Shape& shape) { return fmt::to_string(fmt::join(shape, "x")); }

std::vector<double> time_percentages(const std::vector<LayerInfo>& layers) {
  double total = 0;
  for (const LayerInfo& layer : layers) total += layer.total_ms;
  std::vector<double> percentages;
  percentages.reserve(layers.size());
  for (const LayerInfo& layer : layers) percentages.push_back(total > 0 ? 100 * layer.total_ms / total : 0);
  return percentages;
}

std::string exec_text(const ExecResult& result, const ExecSections& sections) {
  std::string text;
  for (const std::string& note : result.notes) text += labelled("Note", note);
  text += engine_section(result);
  if (sections.layers) text += layers_section(result);
  if (result.timing.count == 0) return text;

  if (sections.average_runs > 0) text += averages_section(result.timing, sections.average_runs);
  text += timing_section(result, sections.percentiles);
  if (sections.profile) text += profile_section(result);
  if (sections.outputs) text += outputs_section(result);
  return text;
}

}  // namespace tandem::report
