#include "vision/nvinfer/engine_keeping.h"

#include "dla/target.h"
#include "engine/engine_file.h"
#include "engine/precisions.h"
#include "engine/shape_ranges.h"
#include "formats/file_kind.h"
#include "system/files.h"

namespace tandem::nvinfer {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& file) {
  std::error_code error;
  return fs::symlink_status(file, error).type() != fs::file_type::not_found;
}

bool is_foreign(const fs::path& file) {
  if (!is_there(file)) return false;
  try {
    return read_start(file, kEngineMagic.size()) != kEngineMagic;
  } catch (const InvalidInput&) {
    return true;
  }
}

}  // namespace

KeptEngine find_kept_engine(const Config& config, Findings& findings) {
  KeptEngine kept{.file = config.settings.path("model-engine-file")};
  if (kept.file.empty()) return kept;
  if (is_foreign(kept.file)) {
    const std::string theirs = kept.file.string();
    kept.file += ".tandem";
    if (is_foreign(kept.file)) kept.file.clear();
    findings.note("{} is not a tandem engine; it may be TensorRT's plan. It is left as it is, and tandem's own {}.",
                  theirs, kept.file.empty() ? "is not kept" : "is " + kept.file.filename().string());
  }
  try {
    if (!kept.file.empty() && is_there(kept.file)) kept.engine = load_engine(kept.file);
  } catch (const InvalidInput& error) {
    kept.damage = error.what();
  }
  return kept;
}

std::vector<std::string> departures(const EngineInfo& built, const BuildOptions& options, const Input& input,
                                    const std::optional<EngineInfo>& wanted) {
  if (wanted && wanted->model_fingerprint != built.model_fingerprint)
    return {fmt::format("it was built from another model, or other weights ({})", built.model_name)};

  std::vector<std::string> found;
  const auto hold = [&](std::string_view what, std::string_view has, std::string_view asked) {
    if (has != asked) found.push_back(fmt::format("its {} is {}, and {} is asked for", what, has, asked));
    return has == asked;
  };
  const std::optional<int> core = built.dla ? std::optional(built.dla->core) : std::nullopt;
  if (hold("device", device_name(core), device_name(options.dla_core)) && built.dla) {
    const dla::Target target = dla::resolve_target(options.target);
    if (built.dla->board != target.board || built.dla->trt != to_string(target.trt))
      hold("board", built.dla->description, to_string(target));
  }
  const Precision precision = wanted ? wanted->precision : precision_of_build(Graph(), options);
  if (hold("precision", capitals_for(built.precision), capitals_for(precision)) && wanted) {
    if (wanted->scales_fingerprint != built.scales_fingerprint) found.emplace_back("its calibration cache was another");
    if (wanted->layers_fingerprint != built.layers_fingerprint)
      found.emplace_back("its layer-device-precision was another");
  }

  const ShapeRange& range = built.ranges.front();
  const int64_t batch = (input.has_batch_axis ? range.max[0] : 1) * built.max_sequential_batch;
  const int64_t asked = options.max_batch.value_or(input.fixed_batch);
  // With no model to build from, an engine that serves the batch will do, as in DeepStream.
  if (wanted || batch < asked) hold("batch", fmt::to_string(batch), fmt::to_string(asked));
  const Shape shape = input.shape(range.max[0]);
  if (!is_within(shape, range)) hold("input", to_string(range.max), to_string(shape));
  return found;
}

}  // namespace tandem::nvinfer
