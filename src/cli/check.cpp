#include "tandem/check.h"

#include <fmt/format.h>

#include <memory>

#include "cli/command.h"
#include "cli/model_flags.h"
#include "cli/page_flag.h"
#include "cli/terminal.h"
#include "report/check_views.h"
#include "report/html_views.h"

namespace tandem::cli {
namespace {

struct CheckFlags {
  ModelFlags model;
  PageFlag page;
  CheckOptions options;
  bool requires_dla = false;
  bool json = false;
  bool verbose = false;
};

ExitStatus run_check(const CheckFlags& flags) {
  const ModelFile model = flags.model.required_file();
  flags.page.check_path(model, flags.options);
  const CheckResult result = check(model, flags.options);
  if (flags.page.is_given()) flags.page.save(report::check_html(result, rules()), result.data_files);
  fmt::print("{}", flags.json ? report::check_json(result) : report::check_text(result, flags.verbose, terminal_ink()));

  return status_of(result.verdict, flags.requires_dla);
}

}  // namespace

Command add_check(CLI::App& program) {
  const auto flags = std::make_shared<CheckFlags>();
  CLI::App& command = *program.add_subcommand("check", "Predict which layers run on the DLA, and why the rest do not");
  add_prediction_flags(command, flags->options);
  command.add_option("--learn", flags->options.records, "A record of `tandem board --save`, which outweighs the rules")
      ->type_name("FILE")
      ->allow_extra_args(false);
  add_require_flag(command, flags->requires_dla);
  command.add_flag("--json", flags->json, "Print one JSON object instead of text");
  flags->page.add_to(command);
  command.add_flag("--verbose", flags->verbose, "List every cause, subgraph, node and inserted layer");
  flags->model.add_with_argument(command);
  return {&command, [flags] { return run_check(*flags); }};
}

}  // namespace tandem::cli
