#include "vision/nvinfer/document.h"

#include <fmt/ranges.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include "formats/file_kind.h"
#include "graph/errors.h"
#include "graph/strings.h"
#include "system/files.h"
#include "vision/nvinfer/keys.h"

namespace tandem::nvinfer {
namespace {

constexpr size_t kLargestConfig = size_t{4} << 20;
constexpr size_t kMostLines = 100'000;
constexpr size_t kMostListsNoted = 100;
constexpr size_t kNone = std::string_view::npos;

/// A `#` starts a comment at the start, after a space, and after a number.
std::string_view without_comment(std::string_view text) {
  const size_t first_word = text.find_first_not_of("0123456789.;+- \t");
  for (size_t mark = text.find('#'); mark != kNone; mark = text.find('#', mark + 1)) {
    if (mark == first_word || text[mark - 1] == ' ' || text[mark - 1] == '\t') return trimmed(text.substr(0, mark));
  }
  return trimmed(text);
}

std::string_view without_quotes(std::string_view text) {
  const bool is_quoted = text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

std::optional<std::string_view> group_named_in(std::string_view line) {
  line = trimmed(line.substr(0, line.find('#')));
  if (!line.starts_with('[') || !line.ends_with(']')) return std::nullopt;
  return trimmed(line.substr(1, line.size() - 2));
}

Entry entry_in(std::string_view line, int number) {
  const size_t equals = line.find('=');
  std::string_view written = line.substr(equals + 1);
  written.remove_prefix(std::min(written.find_first_not_of(" \t"), written.size()));
  return {std::string(trimmed(line.substr(0, equals))), std::string(without_quotes(without_comment(written))), number,
          std::string(written)};
}

/// DeepStream reads these with GLib's GKeyFile, which is stricter than we are.
std::vector<Group> read_key_file(std::string_view text, Findings& findings) {
  std::vector<Group> groups;
  std::optional<int> untidy_line;
  for_each_line(text, [&](std::string_view line, int number) {
    if (line.empty() || line.starts_with('#')) return;
    const bool is_remark = line.starts_with(';') || line.starts_with("//");
    const bool is_entry = !is_remark && line.find('=') != kNone && !line.starts_with('=');
    if (const std::optional<std::string_view> name = group_named_in(line)) {
      groups.push_back({std::string(*name), number});
      if (line.find('#') != kNone && !untidy_line) untidy_line = number;
    } else if (is_entry && !groups.empty()) {
      groups.back().entries.push_back(entry_in(line, number));
    } else if (is_entry) {
      findings.add_obstacle("syntax", number, "This key stands before any group. Move it under [property].");
    } else if (!is_remark && !groups.empty()) {
      findings.add_obstacle("syntax", number, "This line is neither key=value, a [group] nor a comment. Mend it.");
    } else if (!untidy_line) {
      untidy_line = number;
    }
  });
  if (untidy_line) {
    findings.note("DeepStream would refuse the remark in line {}. Give it a line of its own that starts with #.",
                  *untidy_line);
  }
  return groups;
}

/// Aliases let a short file stand for a huge one.
class Allowance {
 public:
  /// The text of a scalar. Anything else has none, but counts too.
  const std::string& take(const YAML::Node& node) {
    bytes_ += node.Scalar().size() + 1;
    if (bytes_ > kLargestConfig) invalid("its aliases make it longer than {} bytes. Write them out.", kLargestConfig);
    return node.Scalar();
  }

 private:
  size_t bytes_ = 0;
};

std::string text_of(const YAML::Node& value, Allowance& allowance) {
  if (!value.IsSequence()) return std::string(trimmed(allowance.take(value)));
  std::string text;
  for (const YAML::Node& item : value) text += (text.empty() ? "" : ";") + allowance.take(item);
  return text;
}

std::vector<Group> read_yaml(const std::string& text, Findings& findings) {
  const YAML::Node root = YAML::Load(text);
  std::vector<Group> groups;
  if (!root.IsMap()) return groups;
  Allowance allowance;
  size_t lists = 0;
  for (const auto& section : root) {
    Group& group = groups.emplace_back(allowance.take(section.first), section.first.Mark().line + 1);
    if (find_key(Scope::Property, group.name) || find_key(Scope::Class, group.name)) {
      findings.add(Severity::Warning, "misplaced-key", group.line, "{} is in no group, and is ignored. Indent it.",
                   group.name);
      groups.pop_back();
      continue;
    }
    if (section.second.IsScalar() && (group.name == "property" || group.name.starts_with("class-attrs"))) {
      findings.add_obstacle("syntax", group.line,
                            "'{}' has a value where a group's keys belong. Indent each key "
                            "under its group, and put a space after its colon.",
                            group.name);
    }
    if (!section.second.IsMap()) continue;
    for (const auto& pair : section.second) {
      const int line = pair.first.Mark().line + 1;
      if (pair.second.IsSequence() && ++lists <= kMostListsNoted)
        findings.note("DeepStream would refuse the YAML list in line {}. Write it as a;b;c.", line);
      const std::string value = text_of(pair.second, allowance);
      group.entries.push_back({allowance.take(pair.first), value, line, value});
    }
  }
  return groups;
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  reject_failed_download(path);
  std::string text = read_whole_file(path, kLargestConfig);
  if (text.find('\0') != std::string::npos) invalid("it is not UTF-8 text. Check the path, or save it as UTF-8.");
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (std::cmp_greater(std::ranges::count(text, '\n'), kMostLines))
    invalid("it has more than {} lines, the limit for its kind. Check the path.", kMostLines);
  return text;
}

void for_each_line(std::string_view text, const std::function<void(std::string_view, int)>& visit) {
  for (int number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    visit(text.substr(0, end).substr(std::min(text.find_first_not_of(" \t"), end)), number);
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
}

std::vector<Group> read_groups(const std::filesystem::path& path, Findings& findings) {
  reject_mistaken_start(read_start(path, kEngineMagic.size()), "Give an nvinfer config.");
  const std::string text = read_text(path);
  bool has_brackets = false;
  bool has_colon = false;
  for_each_line(text, [&](std::string_view line, int) {
    has_brackets |= group_named_in(line).has_value();
    has_colon |= lowered(line).starts_with("property") && trimmed(line.substr(8)).starts_with(':');
  });
  if (has_brackets && !has_colon) {
    if (read_start(path, kByteOrderMark.size()) == kByteOrderMark)
      findings.note("DeepStream would refuse the byte order mark. Save the file without.");
    return read_key_file(text, findings);
  }
  try {
    return read_yaml(text, findings);
  } catch (const YAML::DeepRecursion& error) {
    invalid("line {}: the YAML nests {} deep, which is past the limit. A config has groups of keys, and no more.",
            error.mark.line + 1, error.depth());
  } catch (const YAML::Exception& error) {
    if (!has_colon) return {};
    invalid("line {}: this is not valid YAML: {}. Indent with spaces, and put one after each colon.",
            error.mark.line + 1, error.msg);
  }
}

}  // namespace tandem::nvinfer
