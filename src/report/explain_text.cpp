#include <fmt/format.h>

#include "report/build_text.h"
#include "report/explain_views.h"
#include "report/next_step.h"
#include "report/words.h"

namespace tandem::report {
namespace {

std::string setup_words(const LoggedSetup& setup) {
  constexpr size_t kLongest = 190;
  const std::string version = setup.trt_release.empty() ? "" : " " + setup.trt_release;
  const std::string words = joined({setup.tool, setup.tool.empty() || !version.empty() ? "TensorRT" + version : "",
                                    setup.device, std::filesystem::path(setup.model).filename(),
                                    setup.precision ? std::string(word_for(*setup.precision)) : ""});
  return shortened(printable(words), kLongest);
}

std::string lines_words(const LoggedBuild& build) {
  return build.first_line == 0 ? "" : fmt::format("{}-{}", build.first_line, build.last_line);
}

std::string overview(std::span<const LoggedBuild> builds) {
  Table table({{"#", kRight}, {"Lines"}, {"Outcome"}, {"Build"}, {"ms", kRight}, {"Placement and root cause"}});
  for (const LoggedBuild& build : builds) {
    table.add({fmt::to_string(&build - builds.data() + 1), lines_words(build), std::string(word_for(build.outcome)),
               setup_words(build.setup), build.timing.compute_ms ? fmt::format("{:.4g}", *build.timing.compute_ms) : "",
               joined({placement_words(build), build.causes.empty() ? "" : build.causes.front().id})});
  }
  return table.str() + "For one of them in full, add --build N.\n";
}

}  // namespace

void write_explain_text(const ExplainResult& result, bool is_verbose, Ink ink, const Sink& sink) {
  constexpr size_t kMostInFull = 5;
  const std::vector<LoggedBuild>& builds = result.builds;
  const bool has_many_files = !builds.empty() && builds.front().file != builds.back().file;
  if (builds.size() > kMostInFull && !is_verbose) {
    sink(overview(builds));
  } else {
    for (const LoggedBuild& build : builds) {
      const std::string number =
          builds.size() == 1 ? "" : fmt::format("Build {} of {}: ", &build - builds.data() + 1, builds.size());
      const std::string place = joined({has_many_files ? printable(build.file.string()) : "",
                                        build.first_line == 0 ? "" : "lines " + lines_words(build)});
      sink(fmt::format("{}{}{}\n{}", &build == builds.data() ? "" : "\n",
                       ink(number + setup_words(build.setup), Tone::Strong),
                       place.empty() ? "" : fmt::format(" ({})", place), build_text(build, is_verbose, ink)));
    }
  }
  if (result.builds_left_out > 0)
    sink(fmt::format("{} left out. Give the end of the log alone for those.\n",
                     counted(result.builds_left_out, "later build")));
}

std::string board_text(const BoardResult& result, bool is_verbose, Ink ink) {
  const std::string board = result.board_name.empty() ? "" : printable(result.board_name) + ": ";
  LoggedSetup setup = result.build.setup;
  setup.model = result.build.agreement.value().predicted->model.path;
  std::string text = ink(board + setup_words(setup), Tone::Strong) + '\n' + build_text(result.build, is_verbose, ink);
  if (!result.record.empty()) {
    const std::string command =
        check_command(*result.build.agreement.value().predicted) + " --learn " + path_word(result.record);
    text += fmt::format("\nThe record is saved. To predict with it:\n  {}\n", printable(command));
  }
  return text;
}

std::string known_causes_text(std::span<const CauseDescription> causes, Ink ink) {
  std::string text;
  for (const CauseDescription& cause : causes) {
    text += fmt::format("{}{}\n{}{}", text.empty() ? "" : "\n", ink(cause.id, Tone::Strong),
                        wrapped(cause.meaning, "  "), ink(wrapped(cause.remedy, "  "), Tone::Advice));
    if (!cause.command.empty()) text += fmt::format("    {}\n", cause.command);
    for (const std::string& source : cause.sources) text += fmt::format("  Source: {}\n", source);
  }
  return text;
}

}  // namespace tandem::report
