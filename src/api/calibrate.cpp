#include "tandem/calibrate.h"

#include "api/check_graph.h"
#include "api/data.h"
#include "api/output_files.h"
#include "engine/accuracy/calibration.h"
#include "engine/accuracy/runnable_part.h"
#include "engine/preparation.h"
#include "formats/model.h"
#include "formats/onnx/onnx.h"
#include "graph/inference.h"
#include "quant/qdq.h"
#include "system/drafts.h"

namespace tandem {
namespace {

namespace fs = std::filesystem;

void check_options(const CalibrateOptions& options) {
  if (options.output.empty() && options.save_onnx.empty()) invalid("name the cache to write with -o.");
  const double percentile = options.method.percentile;
  if (std::isnan(percentile) || percentile <= 0 || percentile > 100)
    invalid("the percentile is {}. Give one above 0 and up to 100, such as 99.99.", percentile);
}

void find_scales(Graph& graph, CalibrateResult& result) {
  const CalibrateOptions& options = result.options;
  if (!options.data.is_given() && graph.scales.empty()) {
    if (!options.calib.empty())
      invalid("{} has no scale for any of its tensors. Give real inputs with --images or --data.",
              options.calib.string());
    invalid(
        "nothing tells the ranges of its tensors. Give real inputs with --images or --data, or a cache with --calib.");
  }
  const Experiment experiment{options.data.is_given() ? samples_for(graph, options.data) : Samples(), options.progress};
  Calibration calibration = complete_scales(graph, options.method, options.data.is_given() ? &experiment : nullptr);

  result.samples = experiment.samples.count;
  result.scales = std::move(calibration.scales);
  for (TensorScale& entry : result.scales) {
    if (entry.source == TensorScale::Source::Cache && options.calib.empty())
      entry.source = TensorScale::Source::QuantizeNode;
  }
  if (!calibration.silent.empty()) {
    result.notes.push_back(
        fmt::format("No sample brought a signal to {} of the tensors, first '{}'. They got a range of 1; check that "
                    "the samples are typical.",
                    calibration.silent.size(), calibration.silent.front()));
  }
  if (!options.data.is_given()) return;
  Graph part = graph;
  if (const std::string obstacle = keep_runnable_part(part); !obstacle.empty())
    result.notes.push_back(fmt::format("tandem cannot run {}, so nothing behind it was measured.", obstacle));
}

/// Everything but the writing. Returns the text of the cache, and leaves `graph` as the file `save_onnx` will be.
std::string make_cache(Graph& graph, const ModelFile& model, CalibrateResult& result, const dla::Target& target,
                       const std::optional<CacheFile>& base) {
  const CalibrateOptions& options = result.options;
  result.was_quantized = quant::is_quantized(graph);
  if (result.was_quantized) take_out_quantization(graph, result.notes);
  if (base) adopt_scales(graph, *base);

  InputShapes shapes = open_shapes(graph, options.data);
  Graph bound = with_shapes(graph, shapes);
  const Prediction prediction = predict(bound, {.precision = Precision::Int8}, target);
  mark_devices(bound, prediction.placement);
  find_scales(bound, result);
  std::string text = quant::format_cache(result.header, bound, base ? base->cache : quant::Cache());

  graph.scales = bound.scales;
  if (!result.was_quantized && !options.save_onnx.empty()) graph = quantized_form(std::move(graph), shapes, target);
  shapes.insert(options.shapes.begin(), options.shapes.end());
  const fs::path& cache = options.output.empty() ? options.calib : options.output;
  result.check = check_graph(
      bound, prediction, result.was_quantized && !options.save_onnx.empty() ? ModelFile(options.save_onnx) : model,
      {shapes, options.target, Precision::Int8, cache}, target, CacheFile{cache, quant::parse_cache(text)});
  return text;
}

}  // namespace

CalibrateResult calibrate(const ModelFile& model, const CalibrateOptions& options) {
  check_options(options);
  const dla::Target target = dla::resolve_target(options.target);
  check_output_paths({options.output, options.save_onnx}, files_of(options.data, {model.path, options.calib}));
  const std::optional<CacheFile> base = read_cache(options.calib);
  const Graph declared = read_model(model, options.shapes);
  protect_data_files({options.output, options.save_onnx}, declared);

  CalibrateResult result{.options = options, .header = cache_header_for(target)};
  Graph graph = declared;
  const std::string text = concerning(model.path.string(), [&] {
    infer(graph);
    return make_cache(graph, model, result, target, base);
  });
  if (target.trt.major >= 11)
    result.notes.emplace_back("TensorRT 11 reads no cache. It takes the Q/DQ model that --saveOnnx writes.");

  Drafts drafts;
  if (!options.save_onnx.empty()) {
    restore_declared_outputs(graph, declared);
    concerning(options.save_onnx.string(), [&] { draft_onnx(graph, options.save_onnx, drafts); });
  }
  if (!options.output.empty())
    concerning(options.output.string(), [&] { drafts.add(options.output, {as_bytes(text)}); });
  drafts.publish();
  return result;
}

}  // namespace tandem
