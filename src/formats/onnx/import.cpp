#include <onnx/onnx_pb.h>

#include <set>
#include <unordered_set>

#include "formats/file_kind.h"
#include "formats/onnx/functions.h"
#include "formats/onnx/model_proto.h"
#include "formats/onnx/onnx.h"
#include "formats/onnx/opsets.h"
#include "formats/onnx/own_plugins.h"
#include "formats/onnx/tensors.h"
#include "formats/protobuf_file.h"
#include "graph/limits.h"

namespace tandem {
namespace {

namespace fs = std::filesystem;

onnx::ModelProto parse(const fs::path& path) {
  reject_mistaken_file(path);
  onnx::ModelProto model;
  if (!parse_protobuf_file(path, model, "Save the model with its weights as external data.") || !model.has_graph()) {
    invalid("this is not an ONNX model, or it is damaged or cut short. Copy or export it again.");
  }
  return model;
}

std::string canonical_domain(const std::string& domain) { return domain == "ai.onnx" ? "" : domain; }

Value declared_value(const onnx::ValueInfoProto& info) {
  const onnx::TypeProto::Tensor& type = info.type().tensor_type();
  Value value{.type = data_type_from_code(type.elem_type())};
  if (!type.has_shape()) return value;
  if (std::cmp_greater(type.shape().dim_size(), limits::kRank)) {
    refuse("'{}' has more than {} dimensions, which is the limit. Merge some of its axes.", info.name(), limits::kRank);
  }
  value.shape.emplace();
  for (const auto& dimension : type.shape().dim()) {
    value.shape->push_back(dimension.has_dim_value() && dimension.dim_value() >= 0 ? dimension.dim_value() : kDynamic);
    value.dimension_names.push_back(dimension.dim_param());
  }
  concerning(fmt::format("'{}'", info.name()), [&] { element_count(*value.shape); });
  return value;
}

std::set<std::string> captures_of(const onnx::NodeProto& node);

/// The names that a body reads but does not define.
// NOLINTNEXTLINE(misc-no-recursion): protobuf bounds the nesting.
std::set<std::string> free_names(const onnx::GraphProto& body) {
  std::set<std::string> names;
  for (const auto& output : body.output()) names.insert(output.name());
  for (const onnx::NodeProto& node : body.node()) {
    names.insert(node.input().begin(), node.input().end());
    names.merge(captures_of(node));
  }
  for (const auto& input : body.input()) names.erase(input.name());
  for (const auto& weights : body.initializer()) names.erase(weights.name());
  for (const onnx::NodeProto& node : body.node()) {
    for (const std::string& output : node.output()) names.erase(output);
  }
  names.erase("");
  return names;
}

// NOLINTNEXTLINE(misc-no-recursion)
std::set<std::string> captures_of(const onnx::NodeProto& node) {
  std::set<std::string> names;
  for (const onnx::AttributeProto& attribute : node.attribute()) {
    if (attribute.has_g()) names.merge(free_names(attribute.g()));
  }
  return names;
}

/// What the bodies of an If or Loop declare for one of its results, if they settle it.
std::optional<Value> declared_by_bodies(const onnx::NodeProto& node, int output) {
  const bool is_loop = node.op_type() == "Loop";
  // A loop's body gives its condition first. Results past those that it carries along are stacked, to an unknown
  // length.
  if (is_loop ? output + 2 >= node.input_size() : node.op_type() != "If") return {};
  const int index = is_loop ? output + 1 : output;
  std::optional<Value> agreed;
  for (const onnx::AttributeProto& attribute : node.attribute()) {
    if (index >= attribute.g().output_size()) return {};
    const Value declared = declared_value(attribute.g().output(index));
    if (agreed && agreed->shape != declared.shape) return {};
    agreed = declared;
  }
  return agreed;
}

void require_distinct_names(const auto& entries, std::string_view kind) {
  std::unordered_set<std::string_view> names;
  for (const auto& entry : entries) {
    if (entry.name().empty()) invalid("one of its {} has no name. Export the model again.", kind);
    if (!names.insert(entry.name()).second)
      invalid("two {} are named '{}'. Remove one, or export the model again.", kind, entry.name());
  }
}

class Importer {
 public:
  explicit Importer(fs::path path) : path_(std::move(path)) {}

  Graph read(onnx::ModelProto& model) && {
    forget_own_plugins(model);
    inline_local_functions(model);
    read_header(model);
    onnx::GraphProto& source = *model.mutable_graph();
    if (std::cmp_greater(source.node_size(), limits::kNodes)) {
      refuse("it has {} nodes, and the limit is {}. Split the model.", source.node_size(), limits::kNodes);
    }
    read_values(source);
    for (onnx::NodeProto& node : *source.mutable_node()) read_node(node);
    try {
      sort_topologically(graph_);
    } catch (const InvalidInput& error) {
      invalid("{}. The graph is malformed; export the model again.", error.what());
    }
    return std::move(graph_);
  }

 private:
  void read_header(const onnx::ModelProto& model) {
    graph_.name = model.graph().name();
    for (const auto& entry : model.metadata_props()) graph_.metadata[entry.key()] = entry.value();
    for (const auto& opset : model.opset_import()) graph_.opsets[canonical_domain(opset.domain())] = opset.version();
    if (graph_.opsets.empty()) invalid("the model names no opset, so it is damaged or cut short. Export it again.");
    // A model made of plugins alone need not name the standard opset.
    opset_ = graph_.opsets.try_emplace("", kOldestOpset).first->second;
    if (opset_ < kOldestOpset) {
      refuse(
          "it uses opset {}, and tandem reads {} and newer. Export it again, or upgrade it with "
          "onnx.version_converter.",
          opset_, kOldestOpset);
    }
  }

  void read_values(onnx::GraphProto& source) {
    if (!source.sparse_initializer().empty()) refuse("tandem does not read sparse weights. Export them dense.");
    if (source.output().empty()) invalid("the model has no outputs. Export it again.");
    require_distinct_names(source.input(), "inputs");
    require_distinct_names(source.output(), "outputs");
    require_distinct_names(source.initializer(), "initializers");
    require_room_for_external_data(source);
    for (const auto& info : source.value_info()) graph_.values[info.name()] = declared_value(info);
    for (const auto& info : source.output()) {
      graph_.values[info.name()] = declared_value(info);
      graph_.outputs.push_back(info.name());
    }
    for (onnx::TensorProto& weights : *source.mutable_initializer()) {
      concerning(fmt::format("the weights '{}'", weights.name()),
                 [&] { graph_.values[weights.name()] = Value::of(read_tensor(weights)); });
    }
    for (const auto& info : source.input()) {
      if (graph_.constant(info.name())) continue;
      graph_.values[info.name()] = declared_value(info);
      graph_.inputs.push_back(info.name());
    }
    // All names are claimed before any is made up.
    for (const onnx::NodeProto& node : source.node()) {
      for (const std::string& output : node.output()) {
        if (graph_.constant(output))
          invalid("'{}' is both weights and a node's output. Export the model again.", output);
        graph_.values.try_emplace(output);
      }
      for (int index = 0; index < node.output_size(); ++index) {
        const std::optional<Value> declared = declared_by_bodies(node, index);
        if (declared && !graph_.value(node.output(index)).shape) graph_.values[node.output(index)] = *declared;
      }
    }
    graph_.values.erase("");
  }

  /// Names identify nodes in every report, so a missing or repeated one is made unique.
  std::string unique_name(const onnx::NodeProto& source) {
    std::string name = source.name();
    if (name.empty()) name = "node_of_" + (source.output().empty() ? source.op_type() : source.output(0));
    while (!node_names_.insert(name).second) name += fmt::format("_{}", graph_.nodes.size());
    return name;
  }

  Tensor read_tensor(onnx::TensorProto& proto) {
    if (const auto location = external_location(proto)) graph_.data_files.insert(path_.parent_path() / *location);
    return take_tensor(proto, path_);
  }

  Attribute read_attribute(onnx::AttributeProto& attribute) {
    using Proto = onnx::AttributeProto;
    switch (attribute.type()) {
      case Proto::INT: return attribute.i();
      case Proto::FLOAT: return attribute.f();
      case Proto::STRING: return attribute.s();
      case Proto::INTS: return std::vector<int64_t>(attribute.ints().begin(), attribute.ints().end());
      case Proto::FLOATS: return std::vector<float>(attribute.floats().begin(), attribute.floats().end());
      case Proto::STRINGS: return std::vector<std::string>(attribute.strings().begin(), attribute.strings().end());
      case Proto::TENSOR: return read_tensor(*attribute.mutable_t());
      default: return VerbatimAttribute{attribute.SerializeAsString()};
    }
  }

  void read_node(onnx::NodeProto& source) {
    const std::set<std::string> captures = captures_of(source);
    Node node{
        .name = unique_name(source),
        .op = source.op_type(),
        .inputs = {source.input().begin(), source.input().end()},
        .outputs = {source.output().begin(), source.output().end()},
        .domain = canonical_domain(source.domain()),
        .captures = {captures.begin(), captures.end()},
    };
    node.origins = {{node.name, node.op}};
    while (!node.outputs.empty() && node.outputs.back().empty()) node.outputs.pop_back();

    concerning(node.describe(), [&] {
      for (onnx::AttributeProto& attribute : *source.mutable_attribute()) {
        node.attributes.insert_or_assign(attribute.name(), read_attribute(attribute));
      }
      if (node.domain.empty()) upgrade_node(graph_, node, opset_);
    });
    if (node.is("Constant") && node.has_output(0))
      graph_.values[node.outputs[0]] = Value::of(node.get<Tensor>("value"));
    graph_.nodes.push_back(std::move(node));
  }

  fs::path path_;
  Graph graph_;
  int64_t opset_ = 0;
  std::unordered_set<std::string> node_names_;
};

}  // namespace

Graph import_model(onnx::ModelProto& model, const fs::path& path) { return Importer(path).read(model); }

Graph import_onnx(const fs::path& path) {
  onnx::ModelProto model = parse(path);
  return import_model(model, path);
}

}  // namespace tandem
