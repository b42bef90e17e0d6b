#include <fmt/format.h>

#include <array>

#include "cli/command.h"
#include "cli/examples.h"
#include "cli/signals.h"
#include "cli/suggestions.h"
#include "report/text.h"
#include "tandem/error.h"

namespace tandem::cli {
namespace {

ExitStatus fail(ExitStatus status, std::string_view message) {
  yield_to_interruption();
  fmt::print(stderr, "error: {}\n", report::printable(message));
  return status;
}

/// CLI11 would take the next flag for a missing value, as in `--saveEngine=$UNSET --fp16`.
void refuse_flags_as_values(CLI::App& command) {
  const auto check = [](const std::string& value) {
    return value.starts_with("--") ? fmt::format("its value is missing before {}", value) : "";
  };
  for (CLI::Option* option : command.get_options([](const CLI::Option* one) { return one->nonpositional(); }))
    option->transform(CLI::Validator(check, ""));
}

/// A mistyped word comes first, since it is the likeliest cause of any other complaint.
std::string usage_error(const CLI::App& program, const CLI::ParseError& error) {
  const std::vector<CLI::App*> chosen = program.get_subcommands();
  const CLI::App& command = chosen.empty() ? program : *chosen[0];
  const std::string name = chosen.empty() ? "tandem" : "tandem " + command.get_name();
  for (const std::string& word : command.remaining()) {
    const bool is_flag = word.starts_with('-') && word != "--";
    if (!is_flag && !chosen.empty()) continue;
    const std::string typed = word.substr(0, word.find('='));
    return fmt::format("{} has no {} {}.{} See `{} --help`.", name, is_flag ? "flag" : "command", typed,
                       suggestion_for(typed, command), name);
  }
  return fmt::format("{}. See `{} --help`.", error.what(), name);
}

ExitStatus dispatch(int argc, char** argv) {
  CLI::App program("An inference compiler and runtime for devices that pair NVIDIA's DLA with a GPU.", "tandem");
  program.set_version_flag("--version", "tandem " TANDEM_VERSION);
  program.require_subcommand(0, 1);
  const std::array commands{add_check(program),   add_fix(program),   add_calibrate(program), add_compare(program),
                            add_explain(program), add_board(program), add_rules(program),     add_exec(program),
                            add_convert(program), add_infer(program), add_completion(program)};
  if (answer_shell(program, std::span(argv, argc).subspan(std::min(argc, 1)))) return ExitStatus::Done;
  add_examples(program);
  for (const Command& command : commands) {
    refuse_flags_as_values(*command.flags);
    add_examples(*command.flags);
  }

  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    program.exit(request);
    return ExitStatus::Done;
  } catch (const CLI::ParseError& error) {
    return fail(ExitStatus::BadInput, usage_error(program, error));
  }

  for (const Command& command : commands) {
    if (command.flags->parsed()) return command.run();
  }
  fmt::print(stderr, "{}", program.help());
  return ExitStatus::BadInput;
}

ExitStatus run(int argc, char** argv) {
  try {
    handle_signals();
    const ExitStatus status = dispatch(argc, argv);
    yield_to_interruption();
    return std::fflush(stdout) == 0 ? status : fail(ExitStatus::BadInput, "cannot write to standard output.");
  } catch (const Refusal& refusal) {
    return fail(ExitStatus::No, refusal.what());
  } catch (const std::bad_alloc&) {
    return fail(ExitStatus::No, "the memory ran out. Use smaller shapes, or a machine with more memory.");
  } catch (const std::exception& error) {
    return fail(ExitStatus::BadInput, error.what());
  }
}

}  // namespace
}  // namespace tandem::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only if standard error itself cannot be written.
int main(int argc, char** argv) { return static_cast<int>(tandem::cli::run(argc, argv)); }
