#include "formats/onnx/tensors.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <charconv>

#include "formats/file_kind.h"
#include "graph/host_memory.h"
#include "graph/limits.h"
#include "graph/work.h"
#include "system/files.h"

namespace tandem {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "ONNX's raw data and our engines are little-endian");

[[noreturn]] void wrong_amount(size_t found, size_t needed, std::string_view unit) {
  invalid("it holds {} {}, but its shape needs {}. The file is damaged; export the model again.", found, unit, needed);
}

size_t parse_size(const onnx::StringStringEntryProto& entry) {
  const std::string& text = entry.value();
  size_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (error != std::errc() || end != text.data() + text.size())
    invalid("its {} '{}' is no number of bytes. The file is damaged; export the model again.", entry.key(), text);
  return size;
}

bool is_under(const fs::path& folder, const fs::path& file) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

/// A model must not make us read files that were not shipped with it.
fs::path confined(const fs::path& model_path, const std::string& location) {
  const fs::path folder = fs::canonical(fs::absolute(model_path).parent_path());
  // The part of a path that does not exist could hide a link from being resolved, so all of it must.
  std::error_code error;
  const fs::path file = fs::canonical(folder / location, error);
  // Download caches keep a model and its data as links into one other folder.
  const bool is_inside = error ? is_under(folder, (folder / location).lexically_normal())
                               : is_under(folder, file) || is_under(fs::canonical(model_path).parent_path(), file);
  if (!is_inside) invalid("it lies outside the model's folder. Keep the data beside the model.");
  if (error) invalid("cannot read the file: {}. Keep the data beside the model.", error.message());
  return file;
}

Tensor read_external(const onnx::TensorProto& proto, DataType type, const Shape& shape, size_t bytes,
                     const fs::path& model_path) {
  const std::string location = external_location(proto).value();
  if (location.find('\0') != std::string::npos)
    invalid("the path of its external data has a zero byte. The file is damaged; export the model again.");
  size_t offset = 0;
  for (const onnx::StringStringEntryProto& entry : proto.external_data()) {
    if (entry.key() == "offset") offset = parse_size(entry);
    if (entry.key() == "length" && parse_size(entry) != bytes) wrong_amount(parse_size(entry), bytes, "bytes");
  }

  return concerning(fmt::format("its external data '{}'", location), [&] {
    const fs::path file = confined(model_path, location);
    const size_t size = size_of_file(file);
    if (offset > size || bytes > size - offset) {
      reject_failed_download(file);
      invalid("the file ends early. Copy it again.");
    }
    Tensor tensor(type, shape, allocate_aligned(bytes));
    read_file(file, tensor.bytes(), offset);
    return tensor;
  });
}

/// `Stored` is how the tensor holds each element; 16-bit floats come as their bits.
template <class Stored, class Field>
Tensor from_field(const Field& field, DataType type, const Shape& shape) {
  if (field.size() != element_count(shape)) wrong_amount(field.size(), element_count(shape), "values");
  Tensor tensor(type, shape);
  std::ranges::transform(field, tensor.elements<Stored>().begin(),
                         [](auto value) { return static_cast<Stored>(value); });
  return tensor;
}

}  // namespace

std::optional<std::string> external_location(const onnx::TensorProto& proto) {
  if (proto.data_location() != onnx::TensorProto::EXTERNAL) return std::nullopt;
  std::string location;
  for (const onnx::StringStringEntryProto& entry : proto.external_data()) {
    if (entry.key() == "location") location = entry.value();
  }
  return location;
}

void require_room_for_external_data(const onnx::GraphProto& graph) {
  double bytes = 0;
  const auto add = [&](const onnx::TensorProto& proto) {
    const DataType type = data_type_from_code(proto.data_type());
    if (proto.data_location() != onnx::TensorProto::EXTERNAL || type == DataType::Unknown) return;
    // An impossible shape is reported with its tensor's name.
    const double count = nominal_count(Shape(proto.dims().begin(), proto.dims().end()));
    if (count > 0 && count <= limits::kElements) bytes += count * static_cast<double>(size_of(type));
  };
  std::ranges::for_each(graph.initializer(), add);
  for (const onnx::NodeProto& node : graph.node()) {
    for (const onnx::AttributeProto& attribute : node.attribute()) add(attribute.t());
  }
  if (bytes > 0) require_memory("its external data", static_cast<size_t>(std::min(bytes, 0x1p63)), free_host_memory());
}

Tensor take_tensor(onnx::TensorProto& proto, const fs::path& model_path) {
  const DataType type = data_type_from_code(proto.data_type());
  if (type == DataType::Unknown) {
    refuse(
        "tandem does not read tensors of ONNX's type {} ({}). Export the model in float32, float16 or 8-bit integers.",
        proto.data_type(), onnx::TensorProto::DataType_Name(proto.data_type()));
  }
  const Shape shape(proto.dims().begin(), proto.dims().end());
  if (shape.size() > limits::kRank || std::ranges::any_of(shape, [](int64_t dimension) { return dimension < 0; })) {
    invalid("its shape is negative or has more than {} dimensions. Export the model again.", limits::kRank);
  }
  const size_t bytes = byte_count(type, shape);

  if (proto.data_location() == onnx::TensorProto::EXTERNAL) return read_external(proto, type, shape, bytes, model_path);
  if (proto.has_raw_data()) {
    if (proto.raw_data().size() != bytes) wrong_amount(proto.raw_data().size(), bytes, "bytes");
    const auto owner = std::make_shared<std::string>(std::move(*proto.mutable_raw_data()));
    return {type, shape, std::shared_ptr<std::byte>(owner, reinterpret_cast<std::byte*>(owner->data()))};
  }

  switch (type) {
    case DataType::Float32: return from_field<float>(proto.float_data(), type, shape);
    case DataType::Float64: return from_field<double>(proto.double_data(), type, shape);
    case DataType::Int32: return from_field<int32_t>(proto.int32_data(), type, shape);
    case DataType::Int64: return from_field<int64_t>(proto.int64_data(), type, shape);
    case DataType::UInt32: return from_field<uint32_t>(proto.uint64_data(), type, shape);
    case DataType::UInt64: return from_field<uint64_t>(proto.uint64_data(), type, shape);
    default:
      return size_of(type) == 1 ? from_field<uint8_t>(proto.int32_data(), type, shape)
                                : from_field<uint16_t>(proto.int32_data(), type, shape);
  }
}

}  // namespace tandem
