#include "tandem/exec.h"

#include <fmt/format.h>

#include "api/output_files.h"
#include "cli/model_flags.h"
#include "cli/named_values.h"
#include "cli/trtexec_flags.h"
#include "cli/waiting.h"
#include "report/exec_views.h"

namespace tandem::cli {
namespace {

using std::filesystem::path;

struct ExecFlags {
  ModelFlags model;
  ExecOptions options;
  report::ExecSections sections;
  path export_output;
  path export_times;
  path export_profile;
  path export_layers;
  bool json = false;
  bool verbose = false;
};

constexpr double kBillion = 1e9;

void add_precision_flags(CLI::App& command, BuildOptions& build) {
  command.add_flag("--fp16", build.fp16, "Allow FP16 on the GPU");
  command.add_flag("--int8", build.int8, "Use INT8 in the layers that have scales");
  command.add_flag_callback("--best", [&] { build.fp16 = build.int8 = true; }, "Both");
  command.add_option("--calib", build.calib, "The calibration cache with those scales");
  const auto take_precisions = [&](std::string_view list) { build.layer_precisions = parse_precisions(list); };
  add_list_flag(command, "--layerPrecisions", take_precisions,
                "fp32, fp16 or int8 for single nodes; a name may have a *")
      ->type_name("NODE:PRECISION,...");
  using enum PrecisionConstraints;
  add_choice(command, "--precisionConstraints", build.precision_constraints,
             {{"none", None}, {"prefer", Prefer}, {"obey", Obey}}, "Whether those count")
      ->default_str("none");
}

void add_build_flags(CLI::App& command, ExecOptions& options) {
  BuildOptions& build = options.build;
  command.option_defaults()->group("Building");
  command.add_option("--loadEngine", options.load_engine, "A saved engine to run instead");
  command.add_option("--saveEngine", options.save_engine, "Save the engine");
  command.add_flag("--skipInference,--buildOnly", options.skip_inference, "Stop once the engine is built");
  command.add_option("--timingCacheFile", options.timing_cache, "Keep the kernels that timing chose on CUDA");
  add_precision_flags(command, build);
  command.add_option("--useDLACore", build.dla_core, "Run on this core of the emulated DLA, in FP16 unless --int8");
  command.add_flag("--allowGPUFallback", build.allow_gpu_fallback, "Run what the DLA refuses on the GPU");
  add_target_flags(command, build.target);
  add_shapes_flag(command, "--minShapes", build.min_shapes, "The smallest input shapes to serve");
  add_shapes_flag(command, "--optShapes", build.opt_shapes, "The input shapes to run by default");
  add_shapes_flag(command, "--maxShapes", build.max_shapes, "The largest input shapes to serve");
  command.add_option("--maxBatch", build.max_batch, "Serve every batch up to this")->check(between(1, kBillion));
}

void add_run_flags(CLI::App& command, ExecFlags& flags) {
  ExecOptions& options = flags.options;
  command.option_defaults()->group("Running");
  add_shapes_flag(command, "--shapes", options.run.shapes, "The input shapes to run, as in input:1x3x224x224");
  command.add_option("--batch", options.run.batch, "The batch to run")->check(between(1, kBillion));
  const auto take_inputs = [&](std::string_view list) {
    for (const auto& [name, file] : parse_named_values(list)) options.input_files[name] = file;
  };
  add_list_flag(command, "--loadInputs", take_inputs, "Raw tensors to run on; otherwise random ones")
      ->type_name("NAME:FILE,...");
  add_backend_flags(command, options.backend, options.cpu_threads);
  command.add_option("--infStreams,--streams", options.streams, "Runs at a time, whose transfers and work overlap")
      ->check(between(1, kMaxStreams))
      ->capture_default_str();
  command.add_flag("--useCudaGraph", "Always so: on CUDA the whole run is one graph");
  TimingOptions& timing = options.timing;
  command.add_option("--iterations", timing.iterations, "Time at least so many runs")
      ->check(between(0, kBillion))
      ->capture_default_str();
  command.add_option("--duration", timing.duration_s, "Time at least so many seconds")
      ->check(between(0, kBillion))
      ->capture_default_str();
  command.add_option("--warmUp", timing.warm_up_ms, "Milliseconds to run before timing")
      ->check(between(0, kBillion))
      ->capture_default_str();
}

void add_report_flags(CLI::App& command, ExecFlags& flags) {
  report::ExecSections& sections = flags.sections;
  command.option_defaults()->group("Reporting");
  command.add_flag("--dumpOutput", sections.outputs, "Print the outputs");
  command.add_flag("--dumpProfile", sections.profile, "Print each layer's device and time");
  command.add_flag("--dumpLayerInfo", sections.layers, "Print the layers");
  command.add_option("--exportOutput", flags.export_output, "Write the outputs as JSON");
  command.add_option("--exportTimes", flags.export_times, "Write each run's times as JSON");
  command.add_option("--exportProfile", flags.export_profile, "Write each layer's device and time as JSON");
  command.add_option("--exportLayerInfo", flags.export_layers, "Write the layers as JSON");
  command.add_option("--avgRuns", sections.average_runs, "Print averages over groups of so many runs")
      ->check(between(1, kBillion));
  command.add_option("--percentile", sections.percentiles, "The percentiles to print")
      ->delimiter(',')
      ->check(between(0, 100));
  command.add_flag("--verbose", flags.verbose, "Also print the layers and the averages");
  command.add_flag("--json", flags.json, "Print one JSON object instead of text");
}

/// Sets the options that follow from other flags.
void complete(ExecFlags& flags) {
  ExecOptions& options = flags.options;
  options.model = flags.model.file();
  // trtexec's own default, which scripts pass to mean no DLA.
  if (options.build.dla_core == -1) options.build.dla_core.reset();
  options.keep_outputs = flags.sections.outputs || !flags.export_output.empty();
  options.profile = flags.sections.profile || !flags.export_profile.empty();
  options.timing.record_all = !flags.export_times.empty();
  flags.sections.layers |= flags.verbose;
  if (flags.verbose && flags.sections.average_runs == 0) flags.sections.average_runs = 10;
}

ExitStatus run_exec(const IgnoredFlags& ignored_flags, ExecFlags flags) {
  const std::optional<std::string> ignored = ignored_flags.note();
  complete(flags);
  ExecOptions& options = flags.options;
  options.reports = {flags.export_output, flags.export_times, flags.export_profile, flags.export_layers};

  ExecResult result =
      while_showing(options.skip_inference ? "Building" : "Building and timing", [&] { return exec(options); });
  if (ignored) result.notes.insert(result.notes.begin(), *ignored);
  const auto export_to = [&](const path& file, std::string (*view)(const ExecResult&)) {
    if (!file.empty()) save_text(file, view(result));
  };
  export_to(flags.export_layers, report::layers_json);
  if (!options.skip_inference) {
    export_to(flags.export_output, report::outputs_json);
    export_to(flags.export_times, report::times_json);
    export_to(flags.export_profile, report::profile_json);
  } else if (options.keep_outputs || options.profile || options.timing.record_all) {
    result.notes.emplace_back("Inference is skipped, so there are no outputs, times or profile to write.");
  }
  if (const auto& asked = flags.sections; flags.json && (asked.outputs || asked.profile || asked.layers)) {
    result.notes.emplace_back(
        "--json leaves out the outputs, the profile and the layers; the --export flags write them.");
  }
  fmt::print("{}", flags.json ? report::exec_json(result) : report::exec_text(result, flags.sections));
  return ExitStatus::Done;
}

}  // namespace

Command add_exec(CLI::App& program) {
  const auto flags = std::make_shared<ExecFlags>();
  CLI::App& command = *program.add_subcommand("exec", "Build, save, load, run and time engines, with trtexec's flags");
  flags->model.add_to(command, "The model to build an engine from");
  add_build_flags(command, flags->options);
  add_run_flags(command, *flags);
  add_report_flags(command, *flags);
  return {&command, [ignored = IgnoredFlags(command), flags] { return run_exec(ignored, *flags); }};
}

}  // namespace tandem::cli
