#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace tandem::cli {

/// --html, and the care that the page replaces no other file of the command's.
class PageFlag {
 public:
  void add_to(CLI::App& command);

  bool is_given() const { return !path_.empty(); }

  /// Throws if the page has no place to go, or would replace an input or one of `outputs`. Call it before the work.
  void check_path(const ModelFile& model, const CheckOptions& options, const DataOptions& data = {},
                  std::vector<std::filesystem::path> outputs = {}) const;

  /// `taken` are the files that the work turned out to read or write.
  void save(std::string_view page, const std::vector<std::filesystem::path>& taken) const;

 private:
  std::filesystem::path path_;
};

}  // namespace tandem::cli
