// The format is that of numpy.lib.format: a magic string, a version, a length, a Python dictionary, and the elements.

#include "formats/npy.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "formats/file_kind.h"
#include "graph/host_memory.h"
#include "graph/limits.h"
#include "system/files.h"

namespace tandem {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
/// NumPy's own limit is 10,000.
constexpr size_t kLongestHeader = 1 << 16;

constexpr auto kTypes = std::to_array<std::pair<std::string_view, DataType>>({
    {"'<f4'", DataType::Float32},
    {"'<f2'", DataType::Float16},
    {"'<f8'", DataType::Float64},
    {"'|u1'", DataType::UInt8},
    {"'|i1'", DataType::Int8},
    {"'<u2'", DataType::UInt16},
    {"'<i2'", DataType::Int16},
    {"'<u4'", DataType::UInt32},
    {"'<i4'", DataType::Int32},
    {"'<u8'", DataType::UInt64},
    {"'<i8'", DataType::Int64},
    {"'|b1'", DataType::Bool},
});

[[noreturn]] void damaged() { invalid("its header is damaged. Save the array again with numpy.save."); }

/// The dictionary from the start of this key's value on.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t start = header.find_first_not_of(' ', std::min(header.find(':', header.find(key)), header.size()) + 1);
  if (start == std::string_view::npos) damaged();
  return header.substr(start);
}

Shape parse_shape(std::string_view text) {
  if (!text.starts_with('(') || text.find(')') == std::string_view::npos) damaged();
  text = text.substr(1, text.find(')') - 1);
  Shape shape;
  for (size_t at = 0; (at = text.find_first_not_of(", ", at)) != std::string_view::npos;) {
    const auto [end, error] = std::from_chars(&text[at], text.data() + text.size(), shape.emplace_back());
    if (error != std::errc() || shape.back() < 0) damaged();
    if (shape.size() > limits::kRank)
      invalid("it has more than {} axes, which is the limit. Reshape it.", limits::kRank);
    at = end - text.data();
  }
  return shape;
}

}  // namespace

NpyFile::NpyFile(std::filesystem::path path) : path_(std::move(path)) {
  concerning(path_.string(), [&] { read_header(); });
}

void NpyFile::read_header() {
  const size_t size = size_of_file(path_);
  const std::string start = read_start(path_, kLongestHeader);
  if (!start.starts_with(kMagic)) {
    reject_mistaken_start(start, "Save one array with numpy.save; an .npz is such an archive too.");
    invalid("this is no .npy file. Save the samples with numpy.save.");
  }

  // The header ends with the first line, and its length, which may hold that byte, with the twelfth.
  const size_t end = start.find('\n', 12);
  if (end == std::string::npos) damaged();
  offset_ = end + 1;
  const std::string_view header = std::string_view(start).substr(0, end);
  const auto* type = std::ranges::find_if(
      kTypes, [&](const auto& entry) { return value_of(header, "'descr'").starts_with(entry.first); });
  if (type == kTypes.end()) invalid("its elements are no little-endian numbers. Save array.astype('float32').");
  if (!value_of(header, "'fortran_order'").starts_with("False")) {
    invalid("it is in Fortran order. Save numpy.ascontiguousarray(array).");
  }
  type_ = type->second;
  shape_ = parse_shape(value_of(header, "'shape'"));
  if (size - offset_ < byte_count(type_, shape_)) invalid("the file ends early. Copy it again.");
  if (!shape_.empty() && shape_[0] > 0)
    require_memory("one sample", byte_count(type_, shape_) / shape_[0], free_host_memory());
}

Tensor NpyFile::row(int64_t index) const {
  const Tensor tensor(type_, {shape_.begin() + 1, shape_.end()});
  concerning(path_.string(), [&] { read_file(path_, tensor.bytes(), offset_ + index * tensor.bytes().size()); });
  return tensor;
}

}  // namespace tandem
