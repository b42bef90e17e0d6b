#include "tandem/explain.h"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "api/agreement.h"
#include "formats/file_kind.h"
#include "graph/errors.h"
#include "logs/board/record.h"
#include "logs/commands.h"
#include "logs/exports.h"
#include "logs/logged_target.h"
#include "logs/reader.h"
#include "system/file_stream.h"

namespace tandem {
namespace {

namespace fs = std::filesystem;

// docs/limits.md states these.
constexpr size_t kLargestLog = size_t{4} << 30;
constexpr size_t kLargestExport = 32 << 20;
constexpr size_t kMostAgreements = 100;

struct Evidence {
  ExplainResult result;
  std::vector<std::pair<fs::path, logs::Export>> exports;
};

/// A model or an engine, which users may mix up with the log, is full of control characters.
bool is_binary(std::string_view start) {
  const auto is_control = [](unsigned char c) {
    return c > 0 && c < ' ' && std::isspace(c) == 0 && c != '\x1b' && c != '\b';
  };
  return std::ranges::count_if(start, is_control) > std::ssize(start) / 32 + 1;
}

[[noreturn]] void call_it_no_log(std::string_view start) {
  if (start.empty()) invalid("this is not a TensorRT log: it is empty. Save the log with `> build.log 2>&1`.");
  if (start.starts_with("\x1f\x8b")) invalid("this is not a TensorRT log, but a gzip file. Pipe it in through zcat.");
  reject_mistaken_start(start, "Give a TensorRT log; a model goes behind --model.");
  if (is_binary(start)) invalid("this is not a TensorRT log, nor any text. Give the log; a model goes behind --model.");
  invalid(
      "this is not a TensorRT log: no line is from TensorRT, trtexec, tao-converter or nvinfer. Save the build's "
      "output with `> build.log 2>&1`.");
}

void read_into(Evidence& evidence, const fs::path& path) {
  FileStream stream(path);
  const std::string start(stream.next());
  if (logs::starts_record(start))
    invalid("this is not a TensorRT log, but a board's record. Give it to `tandem check --learn`.");
  if (logs::starts_export(start)) {
    std::string text = start;
    for (std::string_view piece; !(piece = stream.next()).empty(); text += piece) {
      if (text.size() > kLargestExport) invalid("the JSON is past the limit of 32 MiB. Check the path.");
    }
    evidence.exports.emplace_back(path, logs::parse_export(text));
    return;
  }

  constexpr size_t kLongestBinaryStart = 1 << 20;
  logs::LogReader reader;
  const bool is_binary_at_start = is_binary(start);
  size_t size = 0;
  for (std::string_view piece = start; !piece.empty(); piece = stream.next()) {
    size += piece.size();
    if (std::max(size, stream.size()) > kLargestLog)
      invalid("the log is past the limit of 4 GiB. Give the part that matters.");
    reader.feed(piece);
    if (size > kLongestBinaryStart && !reader.has_found_log() && is_binary_at_start) break;
  }
  ExplainResult read = reader.finish();
  if (read.builds.empty()) call_it_no_log(start);
  for (LoggedBuild& build : read.builds) build.file = path;
  std::ranges::move(read.builds, std::back_inserter(evidence.result.builds));
  evidence.result.builds_left_out += read.builds_left_out;
}

}  // namespace

ExplainResult explain(const std::vector<fs::path>& files, const ExplainOptions& options) {
  logs::target_of({}, options.target);
  Evidence evidence;
  for (const fs::path& path : files)
    concerning(path == "-" ? "standard input" : path.string(), [&] { read_into(evidence, path); });
  std::vector<LoggedBuild>& builds = evidence.result.builds;
  // The layers' file knows more of their devices than the profile does.
  std::ranges::stable_partition(evidence.exports, [](const auto& entry) { return !entry.second.is_profile; });
  for (auto& [path, file] : evidence.exports) {
    if (builds.empty()) builds.push_back({.file = path});
    if (!logs::may_be_of(builds.back(), file))
      builds.push_back({.file = path, .notes = {"This file has no layer of the build before it, so it stands alone."}});
    logs::add_export(builds.back(), std::move(file));
  }

  if (!options.model.path.empty()) {
    Referee referee(options);
    for (LoggedBuild& build : builds | std::views::reverse | std::views::take(kMostAgreements)) referee.judge(build);
  }
  for (LoggedBuild& build : builds) logs::add_commands(build, options);
  return std::move(evidence.result);
}

std::vector<CauseDescription> known_causes() {
  std::vector<CauseDescription> descriptions;
  for (const logs::KnownCause& cause : logs::all_causes()) {
    // Those that only say that nothing is known have none.
    if (cause.sources.empty()) continue;
    descriptions.push_back({std::string(cause.id),
                            std::string(cause.meaning),
                            std::string(cause.remedy),
                            logs::general_command(cause),
                            {cause.wordings.begin(), cause.wordings.end()},
                            cause.sources});
  }
  return descriptions;
}

}  // namespace tandem
