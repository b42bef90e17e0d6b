#include "logs/reading/wordings.h"

#include <re2/set.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "graph/strings.h"
#include "logs/reading/ascii.h"

namespace tandem::logs {
namespace {

/// A pair of braces, and the text behind it.
struct Piece {
  std::string_view name;
  std::string literal;
};

struct Wording {
  std::vector<Piece> pieces;  ///< The first one's braces may be implied.
  bool is_tied_to_start = false;
  bool is_tied_to_end = false;
};

Wording parsed(std::string_view text) {
  Wording wording{.is_tied_to_start = text.starts_with('^'), .is_tied_to_end = text.ends_with('$')};
  if (wording.is_tied_to_start) text.remove_prefix(1);
  if (wording.is_tied_to_end) text.remove_suffix(1);
  while (!text.empty()) {
    Piece& piece = wording.pieces.emplace_back();
    if (text.starts_with('{')) {
      piece.name = text.substr(1, text.find('}') - 1);
      text.remove_prefix(piece.name.size() + 2);
    }
    piece.literal = lowered(text.substr(0, text.find('{')));
    text.remove_prefix(piece.literal.size());
  }
  return wording;
}

/// `folded` is `text` in lower case.
std::optional<std::vector<Capture>> match(const Wording& wording, std::string_view text, std::string_view folded) {
  std::vector<Capture> captures;
  size_t at = 0;
  for (const Piece& piece : wording.pieces) {
    size_t found = folded.find(piece.literal, at);
    if (found != kNone && (piece.literal.empty() || (wording.is_tied_to_end && &piece == &wording.pieces.back()))) {
      found = folded.ends_with(piece.literal) ? folded.size() - piece.literal.size() : kNone;
    }
    if (found == kNone || (wording.is_tied_to_start && at == 0 && found > 0)) return {};
    if (!piece.name.empty()) captures.push_back({piece.name, text.substr(at, found - at)});
    at = found + piece.literal.size();
  }
  return captures;
}

RE2::Options set_options() {
  constexpr int64_t kRoomForAutomaton = 48 << 20;
  RE2::Options options(RE2::Latin1);
  options.set_literal(true);
  options.set_max_mem(kRoomForAutomaton);
  return options;
}

}  // namespace

/// An automaton over each wording's longest piece picks the few that are worth trying.
struct Wordings::Index {
  std::vector<Wording> wordings;
  RE2::Set keys{set_options(), RE2::UNANCHORED};
};

std::string_view Hit::operator[](std::string_view name) const {
  const auto found = std::ranges::find(captures, name, &Capture::name);
  return found == captures.end() ? std::string_view() : found->text;
}

Wordings::Wordings(const std::vector<std::string_view>& wordings) {
  auto index = std::make_unique<Index>();
  for (const std::string_view text : wordings) {
    const Wording& wording = index->wordings.emplace_back(parsed(text));
    const auto length = [](const Piece& piece) { return piece.literal.size(); };
    index->keys.Add(std::ranges::max_element(wording.pieces, {}, length)->literal, nullptr);
  }
  if (!index->keys.Compile()) throw std::logic_error("the wordings do not fit their automaton");
  index_ = std::move(index);
}

Wordings::~Wordings() = default;

std::vector<Hit> Wordings::find(std::string_view text) const {
  // Kept, since a log has millions of messages.
  thread_local std::string folded;
  thread_local std::vector<int> candidates;
  folded.resize(text.size());
  std::ranges::transform(text, folded.begin(), [](char c) { return to_lower(c); });
  index_->keys.Match(folded, &candidates);
  std::ranges::sort(candidates);
  std::vector<Hit> hits;
  for (const size_t candidate : candidates) {
    if (auto captures = match(index_->wordings[candidate], text, folded))
      hits.push_back({candidate, std::move(*captures)});
  }
  return hits;
}

}  // namespace tandem::logs
