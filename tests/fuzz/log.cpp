// An input is a log, a record separator, and one of trtexec's JSON files or a board's record. Either may be missing.

#include "fuzz/harness.h"
#include "logs/board/record.h"
#include "logs/commands.h"
#include "logs/exports.h"
#include "logs/reader.h"

namespace tandem::fuzz {

void exercise(std::string_view input) {
  const auto [log, json] = split_at('\x1e', input);
  logs::LogReader reader;
  // A log comes in pieces, which end anywhere.
  reader.feed(log.substr(0, log.size() / 2));
  reader.feed(log.substr(log.size() / 2));
  std::vector<LoggedBuild> builds = reader.finish().builds;

  if (logs::starts_record(json)) logs::parse_record(json);
  if (logs::starts_export(json)) {
    logs::Export file = logs::parse_export(json);
    if (builds.empty() || !logs::may_be_of(builds.back(), file)) builds.emplace_back();
    logs::add_export(builds.back(), std::move(file));
  }
  for (LoggedBuild& build : builds) logs::add_commands(build, {});
}

}  // namespace tandem::fuzz
