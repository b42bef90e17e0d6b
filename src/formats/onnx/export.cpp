#include <onnx/checker.h>
#include <onnx/defs/schema.h>

#include <set>

#include "formats/onnx/model_proto.h"
#include "formats/onnx/onnx.h"
#include "formats/onnx/opsets.h"
#include "formats/onnx/own_plugins.h"
#include "graph/op.h"
#include "graph/strings.h"
#include "system/drafts.h"

namespace tandem {
namespace {

/// The oldest IR version that carries the opset, so that old parsers take the file. From 4 on, weights are no inputs.
int64_t ir_version_for(int64_t opset) {
  constexpr auto kLastOpsets = std::to_array<int64_t>({9, 10, 11, 14, 18, 20, 22, 23, 24});
  return 4 + (std::ranges::lower_bound(kLastOpsets, opset) - kLastOpsets.begin());
}

void write_header(const Tensor& tensor, onnx::TensorProto& proto) {
  proto.set_data_type(static_cast<int32_t>(tensor.type()));
  proto.mutable_dims()->Assign(tensor.shape().begin(), tensor.shape().end());
}

void write_tensor(const Tensor& tensor, onnx::TensorProto& proto) {
  write_header(tensor, proto);
  proto.set_raw_data(tensor.bytes().data(), tensor.bytes().size());
}

struct AttributeWriter {
  using Proto = onnx::AttributeProto;

  void operator()(int64_t value) const { as(Proto::INT).set_i(value); }
  void operator()(float value) const { as(Proto::FLOAT).set_f(value); }
  void operator()(const std::string& value) const { as(Proto::STRING).set_s(value); }
  void operator()(const std::vector<int64_t>& list) const {
    as(Proto::INTS).mutable_ints()->Assign(list.begin(), list.end());
  }
  void operator()(const std::vector<float>& list) const {
    as(Proto::FLOATS).mutable_floats()->Assign(list.begin(), list.end());
  }
  void operator()(const std::vector<std::string>& list) const {
    as(Proto::STRINGS).mutable_strings()->Assign(list.begin(), list.end());
  }
  void operator()(const Tensor& value) const { write_tensor(value, *as(Proto::TENSOR).mutable_t()); }
  void operator()(const VerbatimAttribute& value) const {
    if (!proto->ParseFromString(value.bytes)) invalid("an attribute is damaged");
  }

  Proto& as(Proto::AttributeType type) const {
    proto->set_type(type);
    return *proto;
  }

  Proto* proto;
};

void write_node(const Node& node, onnx::NodeProto& proto) {
  proto.set_name(node.name);
  proto.set_op_type(node.op);
  proto.set_domain(node.domain);
  proto.mutable_input()->Assign(node.inputs.begin(), node.inputs.end());
  proto.mutable_output()->Assign(node.outputs.begin(), node.outputs.end());
  for (const auto& [name, value] : node.attributes) {
    onnx::AttributeProto* attribute = proto.add_attribute();
    attribute->set_name(name);
    std::visit(AttributeWriter{attribute}, value);
  }
}

void write_value_info(const std::string& name, const Value& value, onnx::ValueInfoProto& proto) {
  proto.set_name(name);
  onnx::TypeProto::Tensor& type = *proto.mutable_type()->mutable_tensor_type();
  type.set_elem_type(static_cast<int32_t>(value.type));
  if (!value.shape) return;
  onnx::TensorShapeProto& shape = *type.mutable_shape();
  for (size_t axis = 0; axis < value.shape->size(); ++axis) {
    auto& dimension = *shape.add_dim();
    if ((*value.shape)[axis] != kDynamic) {
      dimension.set_dim_value((*value.shape)[axis]);
    } else if (axis < value.dimension_names.size() && !value.dimension_names[axis].empty()) {
      dimension.set_dim_param(value.dimension_names[axis]);
    }
  }
}

/// ONNX's own schema decides whether the opset has the op with these inputs and attributes.
/// An attribute that the opset lacks can go if it has its default value.
void fit_to_schema(onnx::NodeProto& node, int64_t opset) {
  const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(node.op_type(), static_cast<int>(opset));
  if (!schema) refuse("opset {} does not have this op", opset);
  const auto& newest = onnx::OpSchemaRegistry::Schema(node.op_type())->attributes();
  const auto is_redundant = [&](const onnx::AttributeProto& attribute) {
    const auto found = newest.find(attribute.name());
    return !schema->attributes().contains(attribute.name()) && found != newest.end() &&
           found->second.default_value.SerializeAsString() == attribute.SerializeAsString();
  };
  auto& attributes = *node.mutable_attribute();
  attributes.erase(std::ranges::remove_if(attributes, is_redundant).begin(), attributes.end());
  try {
    if (!schema->Deprecated()) schema->Verify(node);
  } catch (const onnx::checker::ValidationError& error) {
    refuse("opset {} cannot express it ({})", opset, error.what());
  }
}

/// An op takes more types as the opsets go on.
void require_types(const Graph& graph, const Node& node, int64_t opset) {
  const auto& formals = onnx::OpSchemaRegistry::Schema(node.op, static_cast<int>(opset))->inputs();
  for (size_t input = 0; input < std::min(node.inputs.size(), formals.size()); ++input) {
    const DataType type = node.has_input(input) ? graph.value(node.inputs[input]).type : DataType::Unknown;
    if (type == DataType::Unknown) continue;
    const std::string name = "tensor(" + lowered(onnx::TensorProto::DataType_Name(static_cast<int32_t>(type))) + ")";
    if (std::ranges::none_of(formals[input].GetTypes(), [&](const std::string* taken) { return *taken == name; })) {
      refuse("opset {} does not take {} as its input {}", opset, to_string(type), input);
    }
  }
}

/// Refuses an opaque node that may mean something else in this opset than in the graph's.
void require_same_meaning(const Graph& graph, const Node& node, int64_t opset) {
  const int64_t source_opset = graph.opsets.at("");
  const auto schema_in = [&](int64_t version) {
    return onnx::OpSchemaRegistry::Schema(node.op, static_cast<int>(version));
  };
  const bool has_body = std::ranges::any_of(node.attributes, [](const auto& attribute) {
    return std::holds_alternative<VerbatimAttribute>(attribute.second);
  });
  if (opset != source_opset && (has_body || (node.domain.empty() && schema_in(opset) != schema_in(source_opset)))) {
    refuse("tandem cannot move this op to another opset. Keep opset {}.", source_opset);
  }
}

std::filesystem::path data_path_of(const std::filesystem::path& model) { return model.string() + ".data"; }

class Exporter {
 public:
  Exporter(Graph graph, int64_t opset) : graph_(std::move(graph)), opset_(opset) {}

  /// Weights past `largest_inline_bytes` are left for `draft_external_data`.
  onnx::ModelProto& model(const std::filesystem::path& path, size_t largest_inline_bytes) {
    model_.set_ir_version(ir_version_for(opset_));
    model_.set_producer_name("tandem");
    for (const auto& [domain, version] : graph_.opsets) {
      onnx::OperatorSetIdProto& opset = *model_.add_opset_import();
      opset.set_domain(domain);
      opset.set_version(domain.empty() ? opset_ : version);
    }
    for (const auto& [key, value] : graph_.metadata) set_entry(*model_.add_metadata_props(), key, value);

    target().set_name(graph_.name.empty() ? "model" : graph_.name);
    for (const std::string& name : graph_.inputs) write_value_info(name, graph_.value(name), *target().add_input());
    for (const std::string& name : graph_.outputs) write_value_info(name, graph_.value(name), *target().add_output());
    reads_.insert(graph_.outputs.begin(), graph_.outputs.end());
    for (const Node& node : graph_.nodes) {
      if (graph_.is_folded(node)) continue;
      concerning(node.describe(), [&] { find_op(node) ? add_defined_node(node) : add_opaque_node(node); });
    }

    define_own_plugins(model_, opset_);
    add_weights(path, largest_inline_bytes);
    return model_;
  }

  void draft_external_data(const std::filesystem::path& path, Drafts& drafts) const {
    if (external_.empty()) return;
    const std::filesystem::path data_path = data_path_of(path);
    for (const std::string& source : graph_.data_files) {
      if (std::error_code error; equivalent(data_path, source, error))
        invalid("its weights would replace {}, which the model was read from. Choose another name.", source);
    }
    concerning(data_path.string(), [&] { drafts.add(data_path, external_); });
  }

 private:
  onnx::GraphProto& target() { return *model_.mutable_graph(); }

  static void set_entry(onnx::StringStringEntryProto& entry, const std::string& key, const std::string& value) {
    entry.set_key(key);
    entry.set_value(value);
  }

  onnx::NodeProto& append(const Node& node) {
    for (const std::string& name : node.reads()) reads_.insert(name);
    onnx::NodeProto& proto = *target().add_node();
    write_node(node, proto);
    return proto;
  }

  void add_defined_node(const Node& node) {
    try {
      for (const Node& part : downgrade_node(graph_, node, opset_)) {
        fit_to_schema(append(part), opset_);
        require_types(graph_, part, opset_);
      }
    } catch (const Refusal& refusal) {
      refuse("{}. Choose another opset.", refusal.what());
    }
  }

  void add_opaque_node(const Node& node) {
    require_same_meaning(graph_, node, opset_);
    append(node);
    // Nothing but the model's own word tells what an opaque node gives.
    for (const std::string& name : node.outputs) {
      if (name.empty() || graph_.value(name).type == DataType::Unknown) continue;
      write_value_info(name, graph_.value(name), *target().add_value_info());
    }
  }

  void add_weights(const std::filesystem::path& path, size_t largest_inline_bytes) {
    std::erase_if(reads_, [&](const std::string& name) { return graph_.constant(name) == nullptr; });
    size_t total = 0;
    for (const std::string& name : reads_) total += graph_.constant(name)->bytes().size();

    // Shapes and axes stay in the model, where shape inference needs them.
    constexpr size_t kSmallBytes = 1024;
    size_t offset = 0;
    for (const std::string& name : reads_) {
      const Tensor& tensor = *graph_.constant(name);
      onnx::TensorProto& proto = *target().add_initializer();
      proto.set_name(name);
      if (total <= largest_inline_bytes || tensor.bytes().size() < kSmallBytes) {
        write_tensor(tensor, proto);
        continue;
      }
      write_header(tensor, proto);
      proto.set_data_location(onnx::TensorProto::EXTERNAL);
      set_entry(*proto.add_external_data(), "location", data_path_of(path).filename());
      set_entry(*proto.add_external_data(), "offset", std::to_string(offset));
      set_entry(*proto.add_external_data(), "length", std::to_string(tensor.bytes().size()));
      offset += external_.emplace_back(tensor.bytes()).size();
    }
  }

  Graph graph_;
  int64_t opset_;
  onnx::ModelProto model_;
  std::set<std::string> reads_;
  std::vector<Bytes> external_;
};

}  // namespace

bool fits_opset(const Graph& graph, const Node& node, int64_t opset) {
  try {
    if (!find_op(node)) {
      require_same_meaning(graph, node, opset);
      return true;
    }
    // Downgrading adds constants, so it gets a graph of its own.
    Graph scratch{.opsets = graph.opsets};
    for (const std::vector<std::string>* names : {&node.inputs, &node.outputs}) {
      for (const std::string& name : *names) {
        if (!name.empty()) scratch.values.emplace(name, graph.value(name));
      }
    }
    for (const Node& part : downgrade_node(scratch, node, opset)) {
      onnx::NodeProto proto;
      write_node(part, proto);
      fit_to_schema(proto, opset);
      require_types(scratch, part, opset);
    }
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

void draft_onnx(const Graph& graph, const std::filesystem::path& path, Drafts& drafts,
                const OnnxExportOptions& options) {
  if (options.opset && (*options.opset < kOldestOpset || *options.opset > kNewestOpset)) {
    invalid("tandem writes opsets {} to {}, not {}.", kOldestOpset, kNewestOpset, *options.opset);
  }
  Graph copy = graph;
  const int64_t source_opset = copy.opsets.try_emplace("", kNewestOpset).first->second;
  Exporter exporter(std::move(copy), options.opset.value_or(source_opset));
  const onnx::ModelProto& model = exporter.model(path, options.largest_inline_bytes);
  if (!std::in_range<int32_t>(model.ByteSizeLong()))
    refuse("even without its weights, the model is past protobuf's limit of 2 GiB. Split it.");
  exporter.draft_external_data(path, drafts);
  drafts.add(path, {as_bytes(model.SerializeAsString())});
}

void export_onnx(const Graph& graph, const std::filesystem::path& path, const OnnxExportOptions& options) {
  Drafts drafts;
  draft_onnx(graph, path, drafts, options);
  drafts.publish();
}

Graph reimported(const Graph& graph) {
  Exporter exporter(graph, graph.opsets.at(""));
  return import_model(exporter.model({}, std::numeric_limits<size_t>::max()), {});
}

}  // namespace tandem
