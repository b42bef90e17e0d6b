#include "tandem/infer.h"

#include <fmt/ranges.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "cli/waiting.h"
#include "graph/strings.h"
#include "report/infer_views.h"
#include "tandem/error.h"

namespace tandem::cli {
namespace {

struct InferFlags {
  std::filesystem::path config;
  std::vector<std::filesystem::path> sources;
  InferOptions options;
  bool check = false;
  bool json = false;
};

ExitStatus run_check(const InferFlags& flags) {
  const ConfigReview review = check_config(flags.config, flags.options.config);
  fmt::print("{}", flags.json ? report::config_json(review) : report::config_text(review, terminal_ink()));
  return review.count(Severity::Error) > 0 ? ExitStatus::No : ExitStatus::Done;
}

ExitStatus run_infer(const InferFlags& flags) {
  if (flags.sources.empty())
    throw InvalidInput("give pictures, videos or folders after the config, or --check to lint it.");
  const report::Ink ink = terminal_ink();
  report::InferJson json;
  // On a terminal the frames themselves show the progress.
  std::optional<Waiting> waiting(std::in_place, "Building the engine");
  const InferListener listener{
      .started =
          [&](const InferSetup& setup) {
            waiting.reset();
            if (isatty(STDOUT_FILENO) == 0) waiting.emplace("Running");
            fmt::print("{}", flags.json ? json.start(setup) : report::infer_start_text(setup, ink));
          },
      .frame =
          [&](const FrameResult& frame) {
            fmt::print("{}",
                       flags.json ? json.frame(frame) : report::infer_frame_text(frame, flags.options.compare, ink));
          },
      .unreadable =
          [&](const UnreadableSource& source) {
            if (!flags.json) std::fflush(stdout);
            fmt::print(stderr, "error: {}\n", report::printable(source.message));
          }};
  const InferSummary summary = infer_sources(flags.config, flags.sources, flags.options, listener);
  waiting.reset();
  fmt::print("{}", flags.json ? json.end(summary) : report::infer_end_text(summary, ink));
  if (!summary.unreadable.empty()) return ExitStatus::BadInput;
  return summary.differences.value_or(0) > 0 ? ExitStatus::No : ExitStatus::Done;
}

void add_config_flags(CLI::App& command, ConfigOptions& options) {
  command.add_option("--model", options.model, "A model in any format, in place of the config's");
  const auto take_overrides = [&](const std::vector<std::string>& pairs) {
    for (const std::string_view pair : pairs) {
      const size_t equals = pair.find('=');
      if (equals == std::string_view::npos)
        throw CLI::ValidationError("--set", "give a key and a value, as in enable-dla=0");
      options.overrides.emplace_back(trimmed(pair.substr(0, equals)), trimmed(pair.substr(equals + 1)));
    }
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--set", take_overrides, "A value in place of the config's, as in enable-dla=0 or class-attrs-2.topk=5")
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
  command.add_option("--parser", options.parser,
                     fmt::format("How to read a detector's outputs: {}", fmt::join(parser_names(), ", ")));
  add_target_flags(command, options.target);
}

void add_run_flags(CLI::App& command, InferOptions& options) {
  command.option_defaults()->group("Running");
  command.add_option("--kitti", options.kitti, "Write each frame's objects to this folder as KITTI labels")
      ->type_name("DIR");
  command.add_option("--draw", options.drawings, "Write each frame to this folder with its objects drawn in")
      ->type_name("DIR");
  command.add_option("--masks", options.masks, "Write a segmentation's classes to this folder as grey pictures")
      ->type_name("DIR");
  CLI::Option* compare = command.add_flag("--compare", options.compare,
                                          "List the objects that differ between the GPU and the emulated DLA");
  const auto add_tolerance = [&](const std::string& flag, float& value, const std::string& help) {
    command.add_option(flag, value, help)->check(between(0, 1))->needs(compare)->capture_default_str();
  };
  add_tolerance("--min-iou", options.tolerance.min_overlap, "How much two boxes overlap if they are the same");
  add_tolerance("--max-confidence-gap", options.tolerance.max_confidence_gap,
                "How far their confidences may lie apart");
  add_backend_flags(command, options.backend, options.cpu_threads);
}

}  // namespace

Command add_infer(CLI::App& program) {
  const auto flags = std::make_shared<InferFlags>();
  CLI::App& command =
      *program.add_subcommand("infer", "Run a DeepStream nvinfer config on pictures and videos, or lint it");
  command.add_option("CONFIG", flags->config, "The config, as a key file or in YAML")->required();
  CLI::Option* sources = command.add_option("IMAGE", flags->sources, "Pictures, videos, and folders of them");
  command.add_flag("--check", flags->check, "Say what is doubtful in the config, and run nothing")->excludes(sources);
  command.add_flag("--json", flags->json, "Print one JSON object instead of text");
  add_config_flags(command, flags->options.config);
  add_run_flags(command, flags->options);
  return {&command, [flags] { return flags->check ? run_check(*flags) : run_infer(*flags); }};
}

}  // namespace tandem::cli
