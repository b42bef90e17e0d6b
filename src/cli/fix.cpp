#include "tandem/fix.h"

#include <fmt/format.h>

#include <memory>

#include "cli/command.h"
#include "cli/model_flags.h"
#include "cli/page_flag.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "report/fix_views.h"
#include "report/html_views.h"

namespace tandem::cli {
namespace {

struct FixFlags {
  ModelFlags model;
  PageFlag page;
  FixOptions options{.progress = progress_on_stderr()};
  bool requires_dla = false;
  bool json = false;
  bool verbose = false;
};

/// How many parts a split makes shows only afterwards.
std::vector<std::filesystem::path> likely_outputs(const FixOptions& options) {
  if (!options.split_head) return {options.output, options.save_calib};
  return {options.output, options.save_calib, sibling_of(options.output, ".pre.onnx"),
          sibling_of(options.output, ".post.onnx")};
}

ExitStatus run_fix(const FixFlags& flags) {
  const ModelFile model = flags.model.required_file();
  flags.page.check_path(model, flags.options.build, flags.options.data, likely_outputs(flags.options));
  const FixResult result = fix(model, flags.options);
  if (flags.page.is_given()) {
    std::vector<std::filesystem::path> taken = result.parts;
    std::ranges::copy(result.before.data_files, std::back_inserter(taken));
    flags.page.save(report::fix_html(result, rules()), taken);
  }
  fmt::print("{}", flags.json ? report::fix_json(result) : report::fix_text(result, flags.verbose, terminal_ink()));
  if (result.after.verdict != Verdict::Rejected) return status_of(result.after.verdict, flags.requires_dla);
  std::fflush(stdout);
  fmt::print(stderr, "The model was written, but the parser is still predicted to refuse it.\n");
  return ExitStatus::No;
}

}  // namespace

Command add_fix(CLI::App& program) {
  const auto flags = std::make_shared<FixFlags>();
  FixOptions& options = flags->options;
  CLI::App& command =
      *program.add_subcommand("fix", "Rewrite a model until it fits the DLA, and verify that it is the same");
  command.add_option("-o,--output", options.output, "The ONNX file to write")->required();
  add_prediction_flags(command, options.build);
  add_cache_flag(command, "--saveCalib", options.save_calib, options.build.precision,
                 "Write a cache for the new model, from --calib, Q/DQ nodes or the samples");
  add_require_flag(command, flags->requires_dla);
  command.add_flag("--keep-io", options.keep_io, "Change nothing about the inputs and outputs, not even their rank");
  command.add_flag("--nchw-io", options.nchw_io, "Make NHWC inputs and outputs NCHW");
  command.add_flag("--split-head", options.split_head, "Cut pre- and post-processing off into files of their own");
  command.add_flag("--approximate", options.approximate, "Allow inexact rewrites, as of GELU and Mish");
  command.add_option("--tolerance", options.tolerance,
                     "The error that passes, as a share of the largest value; 1e-4 if exact");
  command.add_flag("--json", flags->json, "Print one JSON object instead of text");
  flags->page.add_to(command);
  command.add_flag("--verbose", flags->verbose, "List the nodes of each rewrite, and every cause that remains");
  add_data_flags(command, options.data);
  flags->model.add_with_argument(command);
  return {&command, [flags] { return run_fix(*flags); }};
}

}  // namespace tandem::cli
