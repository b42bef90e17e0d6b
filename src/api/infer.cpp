#include "tandem/infer.h"

#include "api/backend_choice.h"
#include "api/infer_engines.h"
#include "api/infer_files.h"
#include "backends/cpu/cpu_backend.h"
#include "backends/stopwatch.h"
#include "engine/accuracy/error_sums.h"
#include "vision/differences.h"

namespace tandem {
namespace {

using vision::Shot;

/// Takes shots in order, runs them in batches, and hands on what is found.
class Pipeline {
 public:
  Pipeline(InferJob& job, const InferModel& model, std::span<InferDevice> devices, FrameFiles& files,
           const InferOptions& options, const InferListener& listener)
      : job_(job), model_(model), devices_(devices), files_(files), options_(options), listener_(listener) {}

  InferSummary run(vision::Feed& feed, InferSetup setup) {
    const auto batch = static_cast<size_t>(setup.batch);
    setup_ = std::move(setup);
    const Stopwatch clock;
    while (std::optional<Shot> shot = feed.next()) {
      summary_.reading_ms += shot->reading_ms;
      if (shot->sample) samples_.push_back(*shot->sample);
      shots_.push_back(std::move(*shot));
      if (samples_.size() == batch || samples_.empty()) flush(feed);
    }
    flush(feed);
    announce();
    files_.finish();
    summary_.wall_ms = clock.ms();
    if (summary_.frames > 0) {
      summary_.parser = job_.interpreter.parser();
      job_.interpreter.note_parser();
    }
    summary_.notes = job_.findings.notes;
    summary_.notes.erase(summary_.notes.begin(), summary_.notes.begin() + std::ssize(setup_.review.notes));
    return summary_;
  }

 private:
  void announce() {
    if (std::exchange(has_announced_, true)) return;
    setup_.review = job_.review();
    if (listener_.started) listener_.started(setup_);
  }

  void flush(vision::Feed& feed) {
    const Stopwatch clock;
    for (InferDevice& device : devices_) {
      if (!samples_.empty()) device.runner.run(samples_);
    }
    summary_.inference_ms += clock.ms();
    size_t sample = 0;
    for (Shot& shot : shots_) {
      if (shot.sample) {
        report(std::move(shot), sample++);
        continue;
      }
      summary_.unreadable.push_back({shot.source->path, shot.error});
      if (listener_.unreadable) listener_.unreadable(summary_.unreadable.back());
    }
    shots_.clear();
    for (Tensor& used : std::exchange(samples_, {})) feed.recycle(std::move(used));
  }

  void report(Shot shot, size_t sample) {
    const vision::Projection projection{model_.input.frame, shot.window, shot.image.width, shot.image.height};
    const auto interpret = [&](const InferDevice& device) {
      return concerning(model_.name, [&] {
        const std::vector<vision::Output> outputs = device.runner.outputs_for(sample);
        note_overflow(outputs, device.engine.info);
        return job_.interpreter(outputs, projection);
      });
    };
    nvinfer::Interpretation found = interpret(devices_.front());
    FrameResult result{shot.source->path, shot.frame, projection.width, projection.height, std::move(found.objects)};
    if (options_.compare) {
      result.dla_objects = interpret(devices_.back()).objects;
      compare(result, sample);
    }
    ++summary_.frames;
    summary_.objects += std::ssize(result.objects);
    announce();
    if (listener_.frame) listener_.frame(result);
    files_.write(std::move(shot), result, std::move(found.classes));
  }

  void compare(FrameResult& result, size_t sample) {
    result.differences = vision::differences_between(result.objects, result.dla_objects, options_.tolerance);
    summary_.differences = summary_.differences.value_or(0) + std::ssize(result.differences);
    const std::vector<vision::Output> gpu = devices_.front().runner.outputs_for(sample);
    const std::vector<vision::Output> dla = devices_.back().runner.outputs_for(sample);
    errors_.resize(gpu.size());
    for (size_t index = 0; index < gpu.size(); ++index) {
      if (gpu[index].shape == dla[index].shape) errors_[index].add(gpu[index].values, dla[index].values);
    }
    summary_.cosine = std::ranges::min(errors_, {}, &ErrorSums::cosine).cosine();
  }

  void note_overflow(vision::Outputs outputs, const EngineInfo& engine) {
    if (engine.precision == Precision::Fp32) return;
    for (const vision::Output& output : outputs) {
      if (std::ranges::all_of(output.values, [](float value) { return std::isfinite(value); })) continue;
      job_.findings.note(
          "On the {}, '{}' has infinities or NaNs, which give no objects. `tandem compare` finds the layer that "
          "overflows.",
          engine.dla ? "emulated DLA" : "GPU", output.name);
    }
  }

  InferJob& job_;
  const InferModel& model_;
  std::span<InferDevice> devices_;
  FrameFiles& files_;
  const InferOptions& options_;
  const InferListener& listener_;
  std::vector<Shot> shots_;
  std::vector<Tensor> samples_;
  std::vector<ErrorSums> errors_;  ///< For each output.
  InferSetup setup_;
  bool has_announced_ = false;
  InferSummary summary_;
};

void require_runnable(const InferJob& job) {
  if (!job.findings.obstacle) return;
  const ConfigProblem& obstacle = *job.findings.obstacle;
  const std::string message =
      fmt::format("{}{}: {}", job.config.settings.file.string(),
                  obstacle.line > 0 ? fmt::format(": line {}", obstacle.line) : "", obstacle.message);
  if (obstacle.id == "no-dla") throw Refusal(message);
  throw InvalidInput(message);
}

void note_pipeline_keys(InferJob& job) {
  const nvinfer::Section& properties = job.config.properties();
  if (properties.number("process-mode", 1) == 2)
    job.findings.note(
        "The config is for objects that another model has found, so each picture is taken for one such object.");
  if (properties.flag("input-tensor-from-meta"))
    job.findings.note("In DeepStream another plugin pre-processes for this config. tandem uses the config's own keys.");
}

std::vector<std::optional<int>> devices_asked_for(const InferJob& job, bool compare) {
  if (!compare) return {job.config.dla_core};
  if (const dla::Target target = dla::resolve_target(job.target); target.dla_cores == 0)
    refuse("the {} has no DLA to compare with. Choose another --board.", target.board_name);
  return {std::nullopt, job.config.dla_core.value_or(0)};
}

}  // namespace

InferSummary infer_sources(const std::filesystem::path& config, const std::vector<std::filesystem::path>& sources,
                           const InferOptions& options, const InferListener& listener) {
  InferJob job(config, options.config);
  require_runnable(job);
  note_pipeline_keys(job);
  const std::vector<vision::Source> files = vision::sources_in(sources, {options.drawings, options.masks});
  InferModel model = open_model(job);
  const vision::Preprocessor preprocess(model.input.frame, recipe_for(model.input, job.config, job.findings));
  FrameFiles frame_files(options, job.config, files);

  const bool has_video = std::ranges::any_of(files, &vision::Source::is_video);
  const int64_t most = has_video ? job.config.batch : std::clamp<int64_t>(std::ssize(files), 1, job.config.batch);
  const std::unique_ptr<Backend> backend = choose_backend(options.backend, options.cpu_threads, job.findings.notes);
  std::vector<InferDevice> devices;
  InferSetup setup{.backend = backend->description()};
  for (const std::optional<int> core : devices_asked_for(job, options.compare)) {
    const InferDevice& device = devices.emplace_back(start_device(job, model, core, most, *backend));
    std::vector<std::string> notes;
    note_precision(device.engine.info, backend->abilities(), notes);
    for (const std::string& note : notes) job.findings.note("{}", note);
    setup.engines.push_back(device.use);
  }
  model.graph.reset();
  model.kept.engine.reset();
  const size_t batch = devices.front().runner.batch();
  setup.batch = static_cast<int64_t>(batch);

  constexpr size_t kMostReaders = 8;
  const size_t readers = std::min<size_t>(cpu::processor_count(), kMostReaders);
  vision::Feed feed(files, preprocess,
                    {.threads = readers,
                     .lead = batch + readers,
                     .interval = job.config.properties().number("interval", 0),
                     .keeps_images = !options.drawings.empty()});
  return Pipeline(job, model, devices, frame_files, options, listener).run(feed, std::move(setup));
}

}  // namespace tandem
