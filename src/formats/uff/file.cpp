#include "formats/uff/file.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>
#include <uff.pb.h>

#include <cstring>
#include <unordered_map>

#include "formats/file_kind.h"
#include "formats/protobuf_file.h"
#include "graph/host_memory.h"
#include "graph/limits.h"
#include "system/files.h"

namespace tandem::uff {
namespace {

namespace pb = google::protobuf;

/// Whether the file is text at all is not known, so only a fault of nesting is worth telling.
class Faults : public pb::io::ErrorCollector {
 public:
  void RecordError(int /*line*/, int /*column*/, absl::string_view message) override {
    is_too_deep |= message.find("too deep") != absl::string_view::npos;
  }

  bool is_too_deep = false;
};

schema::File parse(const std::filesystem::path& path) {
  reject_mistaken_file(path);
  schema::File file;
  if (parse_protobuf_file(path, file, "No UFF model is so large; check the path.") && !file.graphs().empty())
    return file;

  constexpr size_t kLargestText = 256 << 20;
  const std::string bytes = size_of_file(path) <= kLargestText ? read_whole_file(path, kLargestText) : "";
  require_room_for_protobuf_text(bytes);
  Faults faults;
  pb::TextFormat::Parser text;
  text.RecordErrorsTo(&faults);
  text.AllowUnknownField(true);
  text.SetRecursionLimit(limits::kNesting);
  if (text.ParseFromString(bytes, &file) && !file.graphs().empty()) return file;
  if (faults.is_too_deep) invalid("it nests past the limit of {}. Convert the model again.", limits::kNesting);
  invalid(
      "this is not a UFF model, or it is damaged or cut short. Copy it again; if it was decoded from an .etlt, check "
      "the key.");
}

DataType type_of(schema::ElementType type) {
  switch (type) {
    case schema::DT_INT8: return DataType::Int8;
    case schema::DT_INT16: return DataType::Int16;
    case schema::DT_INT32: return DataType::Int32;
    case schema::DT_INT64: return DataType::Int64;
    case schema::DT_FLOAT16: return DataType::Float16;
    case schema::DT_FLOAT32: return DataType::Float32;
    default: return DataType::Unknown;
  }
}

std::vector<int64_t> list_of(const schema::Integers& integers) {
  return {integers.val().begin(), integers.val().end()};
}

std::optional<Attribute> attribute_of(const schema::Data& data) {
  switch (data.kind_case()) {
    case schema::Data::kS: return data.s();
    case schema::Data::kD: return static_cast<float>(data.d());
    case schema::Data::kDList: return std::vector<float>(data.d_list().val().begin(), data.d_list().val().end());
    case schema::Data::kB: return int64_t{data.b() ? 1 : 0};
    case schema::Data::kI: return data.i();
    case schema::Data::kIList: return list_of(data.i_list());
    case schema::Data::kDtype: return static_cast<int64_t>(type_of(data.dtype()));
    default: return std::nullopt;
  }
}

class Reader {
 public:
  explicit Reader(const schema::File& source) {
    for (const schema::Field& entry : source.referenced_data()) shared_[entry.key()] = &entry.value();
  }

  File read(const schema::Graph& graph) && {
    if (std::cmp_greater(graph.nodes_size(), limits::kNodes))
      refuse("it has {} nodes, and the limit is {}. Split the model.", graph.nodes_size(), limits::kNodes);
    require_room_for_shared_data(graph);
    for (const schema::Node& source : graph.nodes()) {
      Node node{
          .name = source.id(), .op = source.operation(), .inputs = {source.inputs().begin(), source.inputs().end()}};
      node.origins = {{node.name, node.op}};
      try {
        concerning(node.describe(), [&] { read_fields(source, node); });
      } catch (const InvalidInput& error) {
        invalid("{}. The file is damaged; convert the model again.", error.what());
      }
      file_.nodes.push_back(std::move(node));
    }
    return std::move(file_);
  }

 private:
  /// Each node gets a copy of what it refers to, and laying that out may take another.
  void require_room_for_shared_data(const schema::Graph& graph) const {
    std::unordered_map<std::string_view, size_t> sizes;
    for (const auto& [key, data] : shared_) sizes[key] = data->SpaceUsedLong();
    size_t bytes = 0;
    for (const schema::Node& node : graph.nodes()) {
      for (const schema::Field& field : node.fields())
        bytes += field.value().has_ref() ? sizes[field.value().ref()] : 0;
    }
    require_memory("the file", 2 * bytes, free_host_memory());
  }

  const schema::Data& shared_as(const std::string& key) const {
    const auto found = shared_.find(key);
    if (found == shared_.end()) invalid("it refers to '{}', which the file lacks", key);
    return *found->second;
  }

  void read_fields(const schema::Node& source, Node& node) {
    const std::string* blob = nullptr;
    for (const schema::Field& field : source.fields()) {
      const schema::Data& data = field.value().has_ref() ? shared_as(field.value().ref()) : field.value();
      // graphsurgeon appends a plugin field's type to its name, as in numClasses_u_int.
      const std::string key = field.key().substr(0, field.key().rfind("_u_"));
      if (std::optional<Attribute> attribute = attribute_of(data)) node.attributes[key] = std::move(*attribute);
      if (key == "values" && data.has_blob()) blob = &data.blob();
      for (int index = 0; key == "inputs_orders" && index < data.dim_orders_list().val_size(); ++index) {
        for (const schema::Order::Entry& entry : data.dim_orders_list().val(index).orders())
          node.attributes[fmt::format("order{}", index)] = list_of(entry.value());
      }
    }
    const DataType type = node.op == "Const" ? data_type_from_code(node.get_int("dtype", 0)) : DataType::Unknown;
    if (blob && type != DataType::Unknown) node.attributes["values"] = tensor_of(type, node.get_ints("shape"), *blob);
  }

  Tensor tensor_of(DataType type, const Shape& shape, const std::string& blob) {
    if (shape.size() > limits::kRank || std::ranges::any_of(shape, [](int64_t size) { return size < 0; }))
      invalid("its shape is {}", to_string(shape));
    const size_t bytes = byte_count(type, shape);
    const bool is_skipped = blob == fmt::format("(...{} bytes skipped...)", bytes);
    if (!is_skipped && blob.size() != bytes)
      invalid("it has {} bytes, but {} of {} takes {}", blob.size(), to_string(shape), to_string(type), bytes);
    if (is_skipped) require_memory("its weights", 3 * bytes, free_host_memory());
    Tensor tensor(type, shape);
    if (!is_skipped && bytes > 0) std::memcpy(tensor.bytes().data(), blob.data(), bytes);
    file_.lacks_weights |= is_skipped;
    return tensor;
  }

  std::unordered_map<std::string, const schema::Data*> shared_;
  File file_;
};

}  // namespace

File read_uff(const std::filesystem::path& path) {
  const schema::File source = parse(path);
  if (source.graphs_size() > 1)
    refuse("it has {} graphs, and tandem reads one. Convert the model again.", source.graphs_size());
  return Reader(source).read(source.graphs(0));
}

}  // namespace tandem::uff
