#pragma once

#include <memory>

#include "system/files.h"

namespace tandem {

/// Files that belong together, such as a model and its data. Each is written in full before any replaces an old one.
/// Until then they have no names, so not even a kill leaves anything behind.
class Drafts {
 public:
  Drafts();
  ~Drafts();

  /// A device or a pipe, such as /dev/stdout, is written at once. Errors give the cause alone.
  void add(const std::filesystem::path& path, const std::vector<Bytes>& pieces);

  /// Puts the files in place, in the order in which they were added. Errors name the file.
  void publish();

 private:
  class Draft;
  std::vector<std::unique_ptr<Draft>> drafts_;
};

}  // namespace tandem
