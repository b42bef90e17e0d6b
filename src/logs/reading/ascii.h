#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

#include "graph/strings.h"

// Unlike those of <cctype>, these know no locale and are inlined, which counts at a hundred million characters.
namespace tandem::logs {

inline constexpr size_t kNone = std::string_view::npos;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

constexpr bool equal_but_for_case(std::string_view one, std::string_view other) {
  return std::ranges::equal(one, other, {}, to_lower, to_lower);
}

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Whether two letters follow each other.
inline bool has_word(std::string_view text) {
  return std::ranges::adjacent_find(text, [](char one, char next) { return is_letter(one) && is_letter(next); }) !=
         text.end();
}

/// The finite number that `text` starts with.
template <class Number>
std::optional<Number> leading_number(std::string_view text) {
  Number number{};
  const bool is_read = std::from_chars(text.begin(), text.end(), number).ec == std::errc();
  return is_read && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace tandem::logs
