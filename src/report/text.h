#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/shell.h"

// What all text views share.
namespace tandem::report {

/// Text from a user's file with its control characters spelt out, so that it cannot steer the terminal or fake a line.
std::string printable(std::string_view text);

/// Printable text with its middle left out, if it is longer than `most` bytes.
std::string shortened(std::string_view text, size_t most);

/// `text` in lines of a screen's width that start with `indent` and break between words.
std::string wrapped(std::string_view text, std::string_view indent = "");

enum class Tone : uint8_t { Strong, Good, Doubtful, Bad, Advice };

/// Gives text a tone, if it is for a terminal that shows colour.
struct Ink {
  bool has_colour = false;

  std::string operator()(std::string_view text, Tone tone) const;
};

/// After an empty line, with the title on a line of its own.
std::string section(std::string_view title, std::string_view body, Ink ink);

/// With commas, and without the empty ones.
std::string joined(std::vector<std::string> parts);

/// "1 layer", "2 layers".
std::string counted(size_t count, std::string_view noun);

/// Rounds, but never to "all" or "none" unless that is so.
std::string percent(double share);

/// "512 B", "3.4 MiB".
std::string human_bytes(size_t bytes);

/// Rows of cells in aligned columns. Cells are made printable.
class Table {
 public:
  enum class Align : uint8_t { Left, Right };
  struct Column {
    std::string heading;
    Align align = Align::Left;
  };

  explicit Table(const std::vector<Column>& columns);

  void add(const std::vector<std::string>& cells);
  /// The headings and the rows, one line each, indented by two spaces.
  std::string str() const;

 private:
  std::vector<Align> aligns_;
  std::vector<std::vector<std::string>> rows_;
};

inline constexpr Table::Align kRight = Table::Align::Right;

}  // namespace tandem::report
