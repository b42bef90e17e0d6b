#include "logs/layer_names.h"

#include <algorithm>
#include <array>

#include "graph/strings.h"
#include "logs/reading/ascii.h"

namespace tandem::logs {
namespace {

constexpr auto kJoints = std::to_array<std::string_view>({" + ", " || ", " -> ", ","});
constexpr auto kOpenings = std::to_array<std::string_view>({"{ForeignNode[", "{", "PWN(", "2-layer MLP: "});

constexpr auto kPrefixes = std::to_array<std::string_view>(
    {"reshape_before_", "reshape_after_", "shuffle_between_", "shuffle_", "squeeze_after_", "unsqueeze_node_after_",
     "scale_eltwise_of_", "scale_constant_of_", "shuffle_before_", "shuffle_after_", "copied_"});
constexpr auto kSuffixes = std::to_array<std::string_view>(
    {" copy finish", " finish", " copy", " to nvm", " from nvm", "_copy_output", "_copy_input", "_clone", "_output"});

/// Without the brackets of the fused layers that begin or end with it.
std::string_view unwrapped(std::string_view part) {
  part = trimmed(part);
  const auto opens = [&](std::string_view opening) { return part.starts_with(opening); };
  while (true) {
    const auto* opening = std::ranges::find_if(kOpenings, opens);
    if (opening == kOpenings.end()) break;
    part.remove_prefix(opening->size());
  }
  const auto count_of = [&](std::string_view marks) {
    return std::ranges::count_if(part, [&](char c) { return marks.find(c) != kNone; });
  };
  for (auto open = count_of(")]}") - count_of("([{"); open > 0 && part.find_last_of(")]}") == part.size() - 1; --open)
    part.remove_suffix(1);
  return part;
}

NamePart part_of(std::string_view text) {
  constexpr std::string_view kGap = "...";
  text = unwrapped(text);
  const size_t gap = text.find(kGap);
  if (gap == kNone) return {text};
  return {unwrapped(text.substr(0, gap)), unwrapped(text.substr(gap + kGap.size()))};
}

}  // namespace

std::vector<NamePart> parts_of(std::string_view name) {
  std::vector<NamePart> parts;
  size_t start = 0;
  for (size_t at = name.find_first_of(" ,"); at != kNone; at = name.find_first_of(" ,", std::max(at + 1, start))) {
    const auto* joint =
        std::ranges::find_if(kJoints, [&](std::string_view one) { return name.substr(at).starts_with(one); });
    if (joint == kJoints.end()) continue;
    parts.push_back(part_of(name.substr(start, at - start)));
    start = at + joint->size();
  }
  parts.push_back(part_of(name.substr(start)));
  return parts;
}

std::vector<std::string_view> entries_of(std::string_view list) {
  std::vector<std::string_view> entries;
  size_t start = 0;
  size_t depth = 0;
  for (size_t at = 0; at <= list.size(); ++at) {
    if (at == list.size() || (list[at] == ',' && depth == 0)) {
      const std::string_view entry = trimmed(list.substr(start, at - start));
      if (!entry.empty()) entries.push_back(entry);
      start = at + 1;
    } else if (list[at] == '(' || list[at] == '{' || list[at] == '[') {
      ++depth;
    } else if (depth > 0 && (list[at] == ')' || list[at] == '}' || list[at] == ']')) {
      --depth;
    }
  }
  return entries;
}

bool is_reformat(std::string_view name) {
  return name.starts_with("Reformatting CopyNode") || contains(name, " input reformatter ") ||
         contains(name, " output reformatter ") || contains(name, " output to be reformatted ") ||
         name.ends_with(" to nvm") || name.ends_with(" from nvm") || name.ends_with(" finish");
}

std::optional<UnnamedLayer> unnamed_layer(std::string_view name) {
  constexpr std::string_view kStart = "(Unnamed Layer";
  if (!name.starts_with(kStart) || !name.ends_with(']')) return {};
  // Markdown swallows the asterisk.
  const size_t digits = name.find_first_not_of("* ", kStart.size());
  const std::optional<uint32_t> number = leading_number<uint32_t>(name.substr(digits));
  const size_t kind = name.find('[');
  if (!number || kind == kNone) return {};
  return UnnamedLayer{*number, name.substr(kind + 1, name.size() - kind - 2)};
}

std::string_view without_affix(std::string_view name) {
  for (const std::string_view suffix : kSuffixes) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  std::string_view shortest;
  for (const std::string_view prefix : kPrefixes) {
    if (name.starts_with(prefix) && (shortest.empty() || name.size() - prefix.size() < shortest.size()))
      shortest = name.substr(prefix.size());
  }
  if (!shortest.empty()) return shortest;
  // The parser numbers the further layers of a node.
  const size_t last = name.find_last_not_of("0123456789");
  return last != kNone && last + 1 < name.size() && name[last] == '_' ? name.substr(0, last) : std::string_view();
}

}  // namespace tandem::logs
