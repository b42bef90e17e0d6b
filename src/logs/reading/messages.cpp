#include "logs/reading/messages.h"

#include <algorithm>
#include <array>
#include <optional>

#include "graph/strings.h"
#include "logs/reading/ascii.h"
#include "logs/reading/prefix.h"

namespace tandem::logs {
namespace {

constexpr size_t kLongestTag = 100;
constexpr size_t kLongestWord = std::string_view("INTERNAL ERROR").size();

struct Header {
  Severity severity = Severity::None;
  Voice voice = Voice::Unknown;
  std::string_view time;

  void take(const Header& later) {
    if (later.severity != Severity::None) severity = later.severity;
    voice = std::max(voice, later.voice);
    if (!later.time.empty()) time = later.time;
  }
};

struct SeverityWord {
  std::string_view word;
  Severity severity;
};

constexpr auto kWords = std::to_array<SeverityWord>({
    {"ERROR", Severity::Error},
    {"INTERNAL_ERROR", Severity::Error},
    {"INTERNAL ERROR", Severity::Error},
    {"FATAL", Severity::Error},
    {"WARNING", Severity::Warning},
    {"WARN", Severity::Warning},
    {"INFO", Severity::Info},
    {"VERBOSE", Severity::Verbose},
    {"DEBUG", Severity::Verbose},
});

Severity severity_of_word(std::string_view word) {
  const auto* found = std::ranges::find(kWords, word, &SeverityWord::word);
  return found == kWords.end() ? Severity::None : found->severity;
}

Severity severity_in_any_case(std::string_view word) {
  const auto* found =
      std::ranges::find_if(kWords, [&](const SeverityWord& one) { return equal_but_for_case(one.word, word); });
  return found == kWords.end() ? Severity::None : found->severity;
}

Severity severity_of_letter(char letter) {
  switch (letter) {
    case 'V': return Severity::Verbose;
    case 'I': return Severity::Info;
    case 'W': return Severity::Warning;
    case 'E':
    case 'F':
    case '!': return Severity::Error;
    default: return Severity::None;
  }
}

bool is_time(std::string_view text) {
  constexpr size_t kShortest = std::string_view("1/1/21-0:00:00").size();
  const auto fits = [](char c) { return is_digit(c) || std::string_view("/-:., TZ+").find(c) != kNone; };
  return text.size() >= kShortest && std::ranges::all_of(text, fits) && std::ranges::count(text, ':') >= 2;
}

/// What stands between a pair of brackets, if that belongs to a header.
std::optional<Header> tag_of(std::string_view inside) {
  inside = trimmed(inside);
  if (inside.empty()) return {};
  if (is_time(inside)) return Header{.time = inside};
  if (inside == "TRT" || inside == "TensorRT" || inside.starts_with("Torch-TensorRT") ||
      inside == "TensorRT Conversion Context") {
    return Header{.voice = Voice::TensorRt};
  }
  Header header;
  if (inside.size() == 1) {
    header = {severity_of_letter(inside[0]), Voice::Sample};
  } else if (inside.substr(1).starts_with(":onnxruntime")) {
    // ONNX Runtime's logger for TensorRT is in this header.
    header = {severity_of_letter(inside[0]),
              contains(inside, "tensorrt_execution_provider.h") ? Voice::TensorRt : Voice::Unknown};
  } else if (inside.starts_with("libprotobuf ")) {
    header.severity = inside.find(" ERROR ") == kNone ? Severity::Warning : Severity::Error;
  } else if (const size_t space = inside.rfind(' '); space != kNone) {
    header.severity = severity_of_word(inside.substr(space + 1));
  } else {
    header.severity = severity_in_any_case(inside);
  }
  return header.severity == Severity::None ? std::nullopt : std::optional(header);
}

/// Takes a tag off the front of `text`.
std::optional<Header> take_tag(std::string_view& text) {
  if (!text.starts_with('[')) return {};
  const size_t close = text.substr(0, kLongestTag).find(']');
  std::optional<Header> tag = close == kNone ? std::nullopt : tag_of(text.substr(1, close - 1));
  if (!tag) return {};
  if (text.starts_with("[TRT]:")) tag->voice = Voice::Nvinfer;
  text.remove_prefix(close + 1);
  return tag;
}

/// Takes "WARNING:" off the front of `text`.
std::optional<Header> take_word(std::string_view& text) {
  const size_t colon = text.substr(0, kLongestWord + 1).find(':');
  const Severity severity = colon == kNone ? Severity::None : severity_of_word(text.substr(0, colon));
  if (severity == Severity::None) return {};
  text.remove_prefix(colon);
  return Header{severity};
}

/// Takes all tags off the front of `text`.
Header take_header(std::string_view& text) {
  Header header;
  while (true) {
    std::optional<Header> tag = take_tag(text);
    if (!tag && header.severity == Severity::None) tag = take_word(text);
    if (!tag) return header;
    header.take(*tag);
    if (text.starts_with(':')) text.remove_prefix(1);
    if (text.starts_with(" - ") && header.voice == Voice::TensorRt && header.time.empty()) text.remove_prefix(2);
    if (text.starts_with(' ')) text.remove_prefix(1);
  }
}

size_t next_header(std::string_view text) {
  for (size_t at = text.find('['); at != kNone; at = text.find('[', at + 1)) {
    std::string_view rest = text.substr(at);
    if (take_tag(rest)) return at;
  }
  return kNone;
}

/// Without the quotation marks, line numbers and timestamps in front.
std::string_view from_first_word(std::string_view text) {
  while (!text.empty() && !text.starts_with("...") && !text.starts_with('{') && !text.starts_with('}')) {
    const std::string_view word = text.substr(0, text.find(' '));
    // Protobuf's text has fields of one letter.
    if (has_word(word) || word == "&&&&" || (word.size() == 2 && is_letter(word[0]) && word[1] == ':')) break;
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return text;
}

/// GStreamer's header: `0:00:00.4 259 0x7f6 INFO nvinfer FILE:<pgie> NvDsInferContext[UID 1]: ... [UID = 1]: `.
std::string_view behind_nvinfer_header(std::string_view text) {
  const size_t id = text.find("[UID = ");
  const size_t end = id == kNone ? text.find("> ") : text.find(": ", id);
  return end == kNone ? text : text.substr(end + 2);
}

/// glog's, which Triton uses: `E0331 05:56:08.209208 11359 logging.cc:43] `.
bool starts_glog_header(std::string_view word, std::string_view after) {
  const bool has_date = (word.size() == 5 || word.size() == 9) && std::ranges::all_of(word.substr(1), is_digit);
  return has_date && severity_of_letter(word[0]) != Severity::None && after.find("] ") != kNone;
}

/// For the start of a line, where a header needs no brackets and another program's prefix may come before it.
Header take_bare_header(std::string_view& text) {
  const std::string_view start = text.substr(0, kLongestPrefix);
  const auto is_in_word = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  for (size_t at = 0; at < start.size(); ++at) {
    const std::string_view word(start.begin() + at, std::find_if_not(start.begin() + at, start.end(), is_in_word));
    if (word.size() < 4) {
      at += word.size();
      continue;
    }
    const std::string_view before = text.substr(0, at);
    const std::string_view after = text.substr(at + word.size());
    at += word.size();
    if (starts_glog_header(word, after)) {
      text = after.substr(after.find("] ") + 2);
      return {severity_of_letter(word[0])};
    }
    const Severity severity = severity_of_word(word);
    if (severity != Severity::None && after.starts_with(" nvinfer ")) {
      text = behind_nvinfer_header(after);
      return {severity, Voice::Nvinfer};
    }
    if (severity != Severity::None &&
        (after.starts_with(':') || after.starts_with(" - ") || after.starts_with(" | "))) {
      text = has_word(before) ? from_first_word(text) : after.substr(after.starts_with(':') ? 1 : 2);
      return {severity};
    }
    // Python's exceptions, and GStreamer's "ERROR from element:".
    const bool is_exception = word.ends_with("Error") && after.starts_with(':');
    if (!has_word(before) && (is_exception || (severity == Severity::Error && after.starts_with(" from ")))) {
      text = text.substr(before.size());
      return {Severity::Error};
    }
  }
  text = from_first_word(text);
  return {};
}

/// Takes "WARNING:" off the end of `text`, where it starts the next message's header.
Severity take_last_word(std::string_view& text) {
  if (!text.ends_with(':')) return Severity::None;
  const size_t start = text.find_last_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", text.size() - 2) + 1;
  const Severity severity = severity_of_word(text.substr(start, text.size() - 1 - start));
  if (severity != Severity::None) text = trimmed(text.substr(0, start));
  return severity;
}

}  // namespace

void split_messages(size_t number, std::string_view line, std::vector<Message>& messages) {
  messages.clear();
  Header header;
  for (bool is_first = true; is_first || !line.empty(); is_first = false) {
    if (!is_first) header.take(take_header(line));
    const size_t end = std::min(next_header(line), line.size());
    std::string_view text = trimmed(line.substr(0, end));
    line.remove_prefix(end);
    const bool is_last = line.empty();

    const Severity next = is_last ? Severity::None : take_last_word(text);
    if (text.ends_with("\\n")) text.remove_suffix(2);
    if (is_first) header = take_bare_header(text);
    text = trimmed(text);
    const bool may_be_prefix = !is_last && (is_first || text.ends_with(':') || text.ends_with(']'));
    if (!text.empty() || (is_last && !is_first) || (!is_first && header.voice >= Voice::TensorRt)) {
      messages.push_back({number, header.severity, header.voice, header.time, text, may_be_prefix});
    }
    // A prefix hands its severity on.
    header = {.severity = may_be_prefix ? header.severity : Severity::None};
    header.take({next});
  }
}

}  // namespace tandem::logs
