#pragma once

#include <fmt/ranges.h>

#include "report/text.h"

// Pieces that several views print alike.
namespace tandem::report {

/// Past these, a view that is not verbose shortens a layer's name and a cause's message.
inline constexpr size_t kLongestLayerName = 44;
inline constexpr size_t kLongestMessage = 380;

/// The largest magnitude that INT8 holds with this scale.
constexpr float range_of(float scale) { return 127 * scale; }

/// "1x3x?x?", or "scalar".
inline std::string shape_text(const Shape& shape) {
  std::vector<std::string> sizes;
  for (const int64_t size : shape) sizes.push_back(size == kDynamic ? "?" : std::to_string(size));
  return sizes.empty() ? "scalar" : fmt::to_string(fmt::join(sizes, "x"));
}

/// A line of an engine's summary.
inline std::string labelled(std::string_view label, std::string_view text) {
  return fmt::format("{:<9}{}\n", label, printable(text));
}

/// Each starts a new line.
inline std::string paragraphs(const std::vector<std::string>& notes, std::string_view indent = "") {
  std::string text;
  for (const std::string& note : notes) text += wrapped(printable(note), indent);
  return text;
}

}  // namespace tandem::report
