#include "tandem/compare.h"

#include <fmt/format.h>

#include <memory>

#include "cli/command.h"
#include "cli/model_flags.h"
#include "cli/page_flag.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "report/compare_views.h"
#include "report/html_views.h"

namespace tandem::cli {
namespace {

struct CompareFlags {
  ModelFlags model;
  PageFlag page;
  CompareOptions options{.progress = progress_on_stderr()};
  bool json = false;
  bool verbose = false;
};

ExitStatus run_compare(const CompareFlags& flags, bool requires_cosine) {
  const ModelFile model = flags.model.required_file();
  flags.page.check_path(model, flags.options.build, flags.options.data);
  const CompareResult result = compare(model, flags.options);
  if (flags.page.is_given()) flags.page.save(report::compare_html(result, rules()), result.check.data_files);
  fmt::print("{}",
             flags.json ? report::compare_json(result) : report::compare_text(result, flags.verbose, terminal_ink()));
  if (result.passed || !requires_cosine) return ExitStatus::Done;
  std::fflush(stdout);
  fmt::print(stderr, "--min-cosine {} is not met by the model as it is.\n", flags.options.min_cosine);
  return ExitStatus::No;
}

}  // namespace

Command add_compare(CLI::App& program) {
  const auto flags = std::make_shared<CompareFlags>();
  CompareOptions& options = flags->options;
  CLI::App& command =
      *program.add_subcommand("compare", "Find the layer where the emulated DLA loses accuracy against FP32");
  add_prediction_flags(command, options.build);
  const CLI::Option* cosine = command
                                  .add_option("--min-cosine", options.min_cosine,
                                              "What every output should reach; if given, exit with 1 unless it does")
                                  ->capture_default_str();
  command.add_flag_callback(
      "--no-search", [&] { options.search = false; }, "Do not look for the layers to keep in FP16");
  command.add_flag("--json", flags->json, "Print one JSON object instead of text");
  flags->page.add_to(command);
  command.add_flag("--verbose", flags->verbose, "List every layer and output");
  add_data_flags(command, options.data);
  flags->model.add_with_argument(command);
  return {&command, [flags, cosine] { return run_compare(*flags, cosine->count() > 0); }};
}

}  // namespace tandem::cli
