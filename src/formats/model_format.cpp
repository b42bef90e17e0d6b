#include "formats/model_format.h"

#include <fstream>
#include <map>
#include <optional>
#include <set>

#include "formats/tao.h"
#include "graph/strings.h"

namespace tandem {
namespace {

namespace fs = std::filesystem;
using enum ModelFormat;

std::optional<ModelFormat> by_name(const fs::path& path) {
  static const std::map<std::string, ModelFormat> formats{
      {".onnx", Onnx},         {".prototxt", Caffe},    {".caffemodel", CaffeWeights},
      {".uff", Uff},           {".pb", FrozenGraph},    {".graphdef", FrozenGraph},
      {".meta", Checkpoint},   {".index", Checkpoint},  {".ckpt", Checkpoint},
      {".tflite", Tflite},     {".h5", Keras},          {".hdf5", Keras},
      {".keras", Keras},       {".etlt", EncryptedTao}, {".tlt", EncryptedTao},
      {".tltb", EncryptedTao},
  };
  const std::string name = lowered(path.filename().string());
  const std::string ending = fs::path(name).extension();
  if (name == "saved_model.pb" || name == "saved_model.pbtxt") return SavedModel;
  if (name == "checkpoint" || ending.starts_with(".data-")) return Checkpoint;
  const auto found = formats.find(ending);
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

ModelFormat by_entries(const fs::path& folder) {
  std::set<std::optional<ModelFormat>> formats;
  std::error_code unlisted;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unlisted))
    formats.insert(by_name(entry.path()));
  if (formats.contains(SavedModel)) return SavedModel;
  return formats.contains(Checkpoint) ? Checkpoint : Onnx;
}

std::optional<uint64_t> read_varint(std::istream& file) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const int byte = file.get();
    if (byte == EOF) break;
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

// Protobuf's tags, by the number of the field.
constexpr uint64_t number_at(uint64_t field) { return field << 3; }
constexpr uint64_t message_at(uint64_t field) { return field << 3 | 2; }

/// The tags of the first fields. Empty unless the file is a protobuf message of numbers, strings and messages.
std::set<uint64_t> leading_tags(std::istream& file, uint64_t size) {
  constexpr int kMostFields = 64;
  std::set<uint64_t> tags;
  for (int field = 0; field < kMostFields && file.peek() != EOF; ++field) {
    const std::optional<uint64_t> tag = read_varint(file);
    const std::optional<uint64_t> value = read_varint(file);
    if (!tag || !value || *tag >> 3 == 0) return {};
    if (*tag == message_at(*tag >> 3) && *value <= size - static_cast<uint64_t>(file.tellg())) {
      file.seekg(static_cast<std::streamoff>(*value), std::ios::cur);
    } else if (*tag != number_at(*tag >> 3)) {
      return {};
    }
    tags.insert(*tag);
  }
  return tags;
}

std::optional<ModelFormat> by_fields(const std::set<uint64_t>& tags) {
  // ONNX, UFF and SavedModels begin with a version; Caffe's weights with a name, and TensorFlow's graphs with a node.
  if (tags.contains(number_at(1))) {
    if (tags.contains(message_at(7))) return Onnx;
    if (tags.contains(number_at(2)) && tags.contains(message_at(4))) return Uff;
    return std::nullopt;
  }
  return tags.contains(message_at(100)) ? std::optional(CaffeWeights) : std::nullopt;
}

/// Protobuf's text format is told by the first field that only one of the formats has.
std::optional<ModelFormat> by_words(std::string_view text) {
  static const std::map<std::string_view, ModelFormat> formats{
      {"layer", Caffe},
      {"layers", Caffe},
      {"input_dim", Caffe},
      {"input_shape", Caffe},
      {"descriptor_core_version", Uff},
      {"graphs", Uff},
      {"node", FrozenGraph},
  };
  if (text.find('\0') != std::string_view::npos) return std::nullopt;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    // An indented `node` is ONNX's.
    const std::string_view word = line.substr(0, line.find_first_of(" \t\r:{"));
    if (const auto found = formats.find(word); found != formats.end()) return found->second;
  }
  return std::nullopt;
}

}  // namespace

ModelFormat format_of(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) return by_entries(path);
  const bool is_prefix = fs::exists(path.string() + ".meta", error) || fs::exists(path.string() + ".index", error);
  const uint64_t size = fs::file_size(path, error);
  if (error) return is_prefix ? Checkpoint : Onnx;

  std::ifstream file(path, std::ios::binary);
  std::string start(std::min<uint64_t>(size, 1 << 14), '\0');
  file.read(start.data(), std::ssize(start)).seekg(0);
  if (start.size() >= 8 && start.substr(4, 4) == "TFL3") return Tflite;
  if (start.starts_with("\x89HDF")) return Keras;
  if (!etlt_input_name(start).value_or("").empty()) return EncryptedTao;
  const std::set<uint64_t> tags = leading_tags(file, size);
  if (const std::optional<ModelFormat> format = by_fields(tags)) return *format;
  if (const std::optional<ModelFormat> format = tags.empty() ? by_words(start) : std::nullopt) return *format;
  if (const std::optional<ModelFormat> format = by_name(path)) return *format;
  if (is_prefix) return Checkpoint;
  // A graph is nodes, with perhaps a library of functions and its versions.
  const bool is_graph =
      tags.contains(message_at(1)) && !tags.contains(message_at(3)) && *tags.rbegin() <= message_at(5);
  return is_graph ? FrozenGraph : Onnx;
}

}  // namespace tandem
