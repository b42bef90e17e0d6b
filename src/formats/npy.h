#pragma once

#include <filesystem>

#include "graph/tensor.h"

namespace tandem {

/// An array that NumPy has saved. Only the rows that are asked for are read. Errors name the file.
class NpyFile {
 public:
  explicit NpyFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  const Shape& shape() const { return shape_; }

  /// One position of the first axis, which the array must have.
  Tensor row(int64_t index) const;

 private:
  void read_header();

  std::filesystem::path path_;
  DataType type_ = DataType::Unknown;
  Shape shape_;
  size_t offset_ = 0;
};

}  // namespace tandem
