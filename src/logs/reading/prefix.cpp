#include "logs/reading/prefix.h"

#include <re2/re2.h>

#include "logs/reading/ascii.h"

namespace tandem::logs {
namespace {

size_t start_of_header(std::string_view line) {
  static const RE2 header(R"(\[\d\d/\d\d/\d{4}-|\[[VIWE]\] |\[TensorRT\]|&&&& |([A-Z]+: )?\[TRT\])", RE2::Latin1);
  line = line.substr(0, kLongestPrefix);
  std::string_view found;
  if (!contains(line, "[") || !header.Match(line, 0, line.size(), RE2::UNANCHORED, &found, 1)) return kNone;
  return found.data() - line.data();
}

/// One of mere marks and numbers is easily told anyway, and one with a severity may be all that a line has of that.
bool is_worth_learning(std::string_view prefix) {
  const std::string folded = lowered(prefix);
  return folded.ends_with(' ') && has_word(folded) && !contains(folded, "err") && !contains(folded, "warn");
}

/// The length of the start of `line` that is like `prefix` but for its numbers, or 0.
size_t length_like(std::string_view prefix, std::string_view line) {
  const auto skip_number = [](std::string_view& text) {
    text.remove_prefix(std::ranges::find_if_not(text, is_digit) - text.begin());
  };
  std::string_view rest = line;
  while (!prefix.empty() && !rest.empty()) {
    if (is_digit(prefix.front()) && is_digit(rest.front())) {
      skip_number(prefix);
      skip_number(rest);
    } else if (prefix.front() == rest.front()) {
      prefix.remove_prefix(1);
      rest.remove_prefix(1);
    } else {
      return 0;
    }
  }
  // An empty line has lost the prefix's last space.
  return prefix.size() <= 1 ? line.size() - rest.size() : 0;
}

}  // namespace

std::string_view Prefix::take_off(std::string_view line) {
  if (const size_t length = length_like(last_, line)) return line.substr(length);
  // Most lines start with their timestamp.
  if (line.size() > 3 && line[0] == '[' && line[3] == '/') return line;
  const size_t start = start_of_header(line);
  if (start == kNone || !is_worth_learning(line.substr(0, start))) return line;
  last_ = line.substr(0, start);
  return line.substr(start);
}

}  // namespace tandem::logs
