#include "tandem/compare.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "api/check_graph.h"
#include "api/data.h"
#include "engine/accuracy/calibration.h"
#include "engine/accuracy/comparison.h"
#include "engine/accuracy/precision_search.h"
#include "engine/accuracy/runnable_part.h"
#include "formats/model.h"
#include "graph/inference.h"
#include "quant/qdq.h"
#include "quant/regions.h"

namespace tandem {
namespace {

void check_options(const CompareOptions& options) {
  if (!options.data.is_given()) invalid("give real inputs with --images or --data.");
  if (std::isnan(options.min_cosine) || options.min_cosine < 0 || options.min_cosine > 1)
    invalid("the cosine is {}. Give one from 0 to 1, such as 0.99.", options.min_cosine);
}

/// A layer that overflows, or whose own error is far worse than its format allows and than what it inherits. Failing
/// that, if the outputs fall short, the first that does so too.
std::optional<size_t> first_bad_layer(const CompareResult& result) {
  const auto first = [&](const auto& is_bad) -> std::optional<size_t> {
    const auto found = std::ranges::find_if(result.layers, is_bad);
    return found == result.layers.end() ? std::nullopt : std::optional<size_t>(found - result.layers.begin());
  };
  // A sound layer keeps about 40 dB in INT8 and 70 dB in FP16.
  const auto broken = first([&](const LayerAccuracy& layer) {
    constexpr double kBadInt8Db = 15;
    constexpr double kBadFp16Db = 30;
    const double bad_db = layer.precision == Precision::Int8 ? kBadInt8Db : kBadFp16Db;
    return layer.overflow > 0 || layer.own_sqnr_db < std::min(bad_db, layer.inherited_sqnr_db);
  });
  if (broken || result.passed) return broken;
  return first([&](const LayerAccuracy& layer) { return layer.cosine < result.options.min_cosine; });
}

std::optional<Incurable> incurable_overflow(const Prepared& model, const CompareResult& result) {
  const size_t bad = result.first_bad_layer.value();
  if (result.layers[bad].overflow == 0 || result.layers[bad].range <= kLargestHalf) return std::nullopt;
  Incurable incurable;
  for (const quant::Region& region : quant::find_regions(model.graph, quant::Grain::Tensor)) {
    if (std::ranges::count(region.members, model.layers[bad].node.outputs[0], &quant::Region::Member::name) > 0)
      incurable.obstacle = region.obstacle;
  }
  if (incurable.obstacle.empty()) return std::nullopt;

  std::unordered_set<std::string> too_large;
  for (size_t index = 0; index < model.layers.size(); ++index) {
    const Layer& layer = model.layers[index];
    const bool writes_one = result.layers[index].range > kLargestHalf;
    const auto is_too_large = [&](const std::string& name) { return too_large.contains(name); };
    if (writes_one || is_too_large(layer.residual) || std::ranges::any_of(layer.node.inputs, is_too_large))
      incurable.layers.push_back(index);
    if (writes_one) too_large.insert(layer.node.outputs.begin(), layer.node.outputs.end());
  }
  return incurable;
}

void run_comparison(Graph graph, CompareResult& result) {
  const CompareOptions& options = result.options;
  const Experiment experiment{samples_for(graph, options.data), options.progress};
  result.samples = experiment.samples.count;

  if (const std::string obstacle = keep_runnable_part(graph); !obstacle.empty()) {
    if (graph.outputs.empty())
      refuse("tandem cannot run {}, and nothing comes before it. Cut the model there.", obstacle);
    result.notes.push_back(fmt::format("tandem cannot run {}, so what it reads stands for the outputs.", obstacle));
  }
  const bool is_int8 = options.build.precision == Precision::Int8;
  if (is_int8 && options.build.calib.empty()) {
    result.notes.push_back(
        fmt::format("With no --calib, the scales{} come from these same samples, which flatters them a little.",
                    graph.scales.empty() ? "" : " that no Q/DQ node gives"));
    complete_scales(graph, {}, &experiment);
  }

  const Prepared model = prepare(std::move(graph), options.build.precision);
  Comparison comparison = compare_layers(model, experiment);
  result.outputs = std::move(comparison.outputs);
  result.layers = std::move(comparison.layers);
  result.passed = std::ranges::all_of(
      result.outputs, [&](const OutputAccuracy& output) { return output.cosine >= options.min_cosine; });
  if (is_int8 && options.search && !result.passed)
    result.mixed = search_mixed_precision(model, options.min_cosine, experiment);
  result.first_bad_layer = first_bad_layer(result);
  if (result.first_bad_layer) result.incurable = incurable_overflow(model, result);
}

}  // namespace

CompareResult compare(const ModelFile& model, const CompareOptions& options) {
  check_options(options);
  const dla::Target target = dla::resolve_target(options.build.target);
  const std::optional<CacheFile> cache = read_cache(options.build.calib);
  Graph graph = load_model(model, options.build.shapes);

  CompareResult result{.options = options};
  concerning(model.path.string(), [&] {
    CheckOptions& build = result.options.build;
    if (quant::is_quantized(graph)) {
      take_out_quantization(graph, result.notes);
      build.precision = Precision::Int8;
      result.notes.emplace_back(
          "The DLA takes no Q/DQ nodes, so this is about the plain model with their scales, as `tandem calibrate "
          "--saveOnnx` writes it.");
    }
    if (cache) adopt_scales(graph, *cache);
    const InputShapes open = open_shapes(graph, options.data);
    build.shapes.insert(open.begin(), open.end());
    graph = with_shapes(std::move(graph), open);
    const Prediction prediction = predict(graph, build, target);
    result.check = check_graph(graph, prediction, model, build, target, cache);
    mark_devices(graph, prediction.placement);
    run_comparison(std::move(graph), result);
  });
  return result;
}

}  // namespace tandem
