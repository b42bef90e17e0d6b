#include "cli/suggestions.h"

#include <fmt/ranges.h>

#include "graph/edit_distance.h"
#include "graph/strings.h"

namespace tandem::cli {
namespace {

/// Our own flags join words with dashes and trtexec's with capitals, so neither counts.
std::string letters_of(std::string_view word) {
  std::string letters = lowered(word);
  std::erase_if(letters, [](char c) { return c == '-' || c == '_'; });
  return letters;
}

/// Two letters that changed places count as one slip, as does a word that stops early or runs on.
size_t slips_between(std::string typed, const std::string& meant) {
  const size_t common = std::min(typed.size(), meant.size());
  size_t slips = edit_distance(typed, meant);
  if (common >= 4 && typed.compare(0, common, meant, 0, common) == 0) slips = std::min<size_t>(slips, 1);
  for (size_t at = 1; at < common; ++at) {
    std::swap(typed[at - 1], typed[at]);
    slips = std::min(slips, edit_distance(typed, meant) + 1);
    std::swap(typed[at - 1], typed[at]);
  }
  return slips;
}

}  // namespace

std::vector<std::string> listed_words(const CLI::App& command) {
  std::vector<std::string> words;
  for (const CLI::App* inner : command.get_subcommands([](const CLI::App* one) { return !one->get_name().empty(); }))
    words.push_back(inner->get_name());
  const auto is_listed = [](const CLI::Option* option) { return !option->get_group().empty(); };
  for (const CLI::Option* option : command.get_options(is_listed)) {
    for (const std::string& name : option->get_lnames()) words.push_back("--" + name);
  }
  return words;
}

std::string suggestion_for(std::string_view typed, const CLI::App& command) {
  constexpr size_t kLongestWord = 40;
  const std::string letters = letters_of(typed.substr(0, kLongestWord));
  size_t fewest = std::clamp<size_t>(letters.size() / 4, 1, 3);
  std::vector<std::string> closest;
  for (const std::string& word : listed_words(command)) {
    const size_t slips = slips_between(letters, letters_of(word));
    if (slips < fewest) closest.clear();
    if (slips <= fewest) closest.push_back(word);
    fewest = std::min(fewest, slips);
  }
  return closest.empty() ? "" : fmt::format(" Did you mean {}?", fmt::join(closest, " or "));
}

}  // namespace tandem::cli
