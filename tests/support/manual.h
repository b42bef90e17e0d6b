#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

namespace tandem {

/// Holds the generated part of one of the manual's pages against `table`, or rewrites it. That part runs from the
/// marker to the next comment, or to the end.
inline void expect_current(const std::string& name, std::string_view marker, const std::string& table) {
  const std::string path = TANDEM_DOCS "/" + name;
  std::ostringstream file;
  file << std::ifstream(path).rdbuf();
  const std::string page = file.str();
  const size_t start = page.find(marker);
  ASSERT_NE(start, std::string::npos);

  const size_t first = start + marker.size();
  const size_t end = std::min(page.find("<!--", first), page.size());
  const std::string current = page.substr(0, first) + table + page.substr(end);
  if (std::getenv("TANDEM_UPDATE_DOCS")) {
    std::ofstream(path) << current;
  } else {
    EXPECT_EQ(page, current) << "Run this test with TANDEM_UPDATE_DOCS=1 to rewrite the table.";
  }
}

}  // namespace tandem
