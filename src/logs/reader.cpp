#include "logs/reader.h"

#include <utility>

#include "logs/borders.h"
#include "logs/conclusion.h"
#include "logs/reading/ascii.h"
#include "logs/reading/lines.h"
#include "logs/scribe.h"

namespace tandem::logs {
namespace {

// docs/limits.md states these.
constexpr size_t kRoomForLists = 16 << 20;
constexpr size_t kRoomForBuilds = 32 << 20;

size_t bytes_of_lists(const LoggedBuild& build) {
  size_t bytes = 0;
  for (const auto* layers : {&build.layers, &build.profile}) {
    for (const LoggedLayer& layer : *layers) bytes += sizeof(layer) + layer.name.size();
  }
  for (const RefusedLayer& layer : build.refused) bytes += sizeof(layer) + layer.name.size() + layer.reason.size();
  return bytes;
}

size_t bytes_of_rest(const LoggedBuild& build) {
  size_t bytes = sizeof(build) + build.setup.command.size() + build.setup.model.size();
  for (const Cause& cause : build.causes) bytes += sizeof(cause) + 2 * cause.message.size() + 2 * cause.remedy.size();
  for (const WarningGroup& group : build.warnings)
    bytes += sizeof(group) + group.meaning.size() + group.first.text.size();
  for (const LogLine& error : build.errors) bytes += sizeof(error) + 2 * error.text.size();
  for (const auto& [name, shape] : build.setup.shapes)
    bytes += name.size() + sizeof(InputShapes::value_type) + sizeof(int64_t) * shape.size();
  return bytes;
}

}  // namespace

class LogReader::State {
 public:
  LineSplitter lines{[this](const Line& line) { take_line(line); }};
  ExplainResult result;

  void end_build() {
    settle_remarks(transcript_);
    Transcript ended = std::exchange(transcript_, {});
    if (ended.is_tensorrt && bytes_ > kRoomForBuilds) {
      ++result.builds_left_out;
    } else if (ended.is_tensorrt) {
      keep(conclude(std::move(ended)));
    }
  }

  bool has_found_log() const { return transcript_.is_tensorrt || !result.builds.empty(); }
  void fail() { transcript_.has_passed = transcript_.has_passed.value_or(false); }

  /// Standard error may be saved apart and come before all of standard output. The banner has no timestamp to tell
  /// that by, so it waits for the next message.
  void release_banner(std::string_view next_time) {
    if (banner_.empty()) return;
    const std::string text = std::exchange(banner_, {});
    const std::string_view date = next_time.substr(0, next_time.find('-'));
    if (date.empty() || !transcript_.first_time.starts_with(date) || next_time > transcript_.first_time) end_build();
    const Message message{.line = banner_line_, .text = text};
    write_down(transcript_, message, recognize(message));
  }

 private:
  void take_line(const Line& line) {
    split_messages(line.number, line.text, messages_);
    if (!messages_.empty()) messages_.back().may_be_cut = line.may_be_cut;
    for (const Message& message : messages_) take(message);
  }

  void take(const Message& message) {
    release_banner(message.time);
    const Recognition recognition = recognize(message);
    if (message.may_be_prefix && recognition.is_empty()) return;
    if (starts_next_build(transcript_, message, recognition)) {
      if (transcript_.has_only_complaints && !transcript_.first_time.empty() &&
          contains(message.text, "&&&& RUNNING")) {
        banner_ = message.text;
        banner_line_ = message.line;
        return;
      }
      end_build();
    }
    write_down(transcript_, message, recognition);
  }

  void keep(LoggedBuild build) {
    if (bytes_ > kRoomForLists && bytes_of_lists(build) > 0) {
      build.layers = std::vector<LoggedLayer>();
      build.profile = std::vector<LoggedLayer>();
      build.refused = std::vector<RefusedLayer>();
      build.has_all_layers = false;
      build.notes.emplace_back("The log is too long to keep this build's layers. Explain its lines alone for those.");
    }
    bytes_ += bytes_of_lists(build) + bytes_of_rest(build);
    result.builds.push_back(std::move(build));
  }

  Transcript transcript_;
  std::vector<Message> messages_;
  std::string banner_;
  size_t banner_line_ = 0;
  size_t bytes_ = 0;
};

LogReader::LogReader() : state_(std::make_unique<State>()) {}
LogReader::~LogReader() = default;

void LogReader::feed(std::string_view bytes) { state_->lines.feed(bytes); }

bool LogReader::has_found_log() const { return state_->has_found_log(); }

ExplainResult LogReader::finish(bool has_failed) {
  state_->lines.finish();
  state_->release_banner("");
  if (has_failed) state_->fail();
  state_->end_build();
  return std::move(state_->result);
}

}  // namespace tandem::logs
