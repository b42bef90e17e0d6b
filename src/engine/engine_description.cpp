#include "engine/engine_description.h"

#include <array>
#include <set>

#include "engine.pb.h"
#include "engine/shape_ranges.h"
#include "formats/protobuf_file.h"
#include "graph/limits.h"

namespace tandem {
namespace {

template <class Field, class Values>
void assign(Field* field, const Values& values) {
  field->Assign(values.begin(), values.end());
}

template <class Field>
std::vector<typename Field::value_type> to_vector(const Field& field) {
  return {field.begin(), field.end()};
}

static_assert(schema::FP32 == static_cast<int>(Precision::Fp32) && schema::FP16 == static_cast<int>(Precision::Fp16) &&
              schema::INT8 == static_cast<int>(Precision::Int8));

class Encoder {
 public:
  EncodedEngine encode(const EngineInfo& info, const Graph& graph, const KernelChoices& kernels) && {
    schema::Engine engine;
    write(info, engine);
    precision_ = info.precision;
    write(graph, *engine.mutable_graph());
    for (const auto& [tensor, scale] : precision_ == Precision::Int8 ? graph.scales : Scales()) {
      schema::Engine::Scale& stored = *engine.add_scales();
      stored.set_tensor(tensor);
      stored.set_scale(scale);
    }
    for (const auto& [problem, kernel] : kernels) {
      schema::Engine::KernelChoice& stored = *engine.add_kernels();
      stored.set_problem(problem);
      stored.set_kernel(kernel);
    }
    return {engine.SerializeAsString(), std::move(weights_)};
  }

 private:
  static void write(const Shape& shape, schema::Shape* out) { assign(out->mutable_dimensions(), shape); }

  static void write(const EngineInfo& info, schema::Engine& out) {
    out.set_built_by(info.built_by);
    out.set_model_name(info.model_name);
    out.set_model_fingerprint(info.model_fingerprint);
    out.set_precision(static_cast<schema::Precision>(info.precision));
    out.set_scales_fingerprint(info.scales_fingerprint);
    out.set_layers_fingerprint(info.layers_fingerprint);
    out.set_max_sequential_batch(info.max_sequential_batch);
    for (const ShapeRange& range : info.ranges) {
      schema::Engine::ShapeRange& stored = *out.add_ranges();
      write(range.min, stored.mutable_min());
      write(range.opt, stored.mutable_opt());
      write(range.max, stored.mutable_max());
    }
    if (!info.dla) return;
    schema::Engine::Dla& dla = *out.mutable_dla();
    dla.set_core(info.dla->core);
    dla.set_board(info.dla->board);
    dla.set_trt(info.dla->trt);
    dla.set_description(info.dla->description);
    dla.set_subgraphs(info.dla->subgraphs);
  }

  void write(const Graph& graph, schema::Graph& out) {
    for (const std::string& name : graph.inputs) {
      const Value& value = graph.value(name);
      schema::Graph::Input& input = *out.add_inputs();
      input.set_name(name);
      input.set_type(static_cast<uint32_t>(value.type));
      write(value.shape.value_or(Shape()), input.mutable_shape());
      assign(input.mutable_dimension_names(), value.dimension_names);
    }
    assign(out.mutable_outputs(), graph.outputs);
    for (const Node& node : graph.nodes) write(node, *out.add_nodes());

    // Sorted, so that one model always gives the same bytes.
    std::set<std::string> constants;
    for (const auto& [name, value] : graph.values) {
      if (value.constant) constants.insert(name);
    }
    for (const std::string& name : constants) {
      schema::Graph::Constant& constant = *out.add_constants();
      constant.set_name(name);
      write(*graph.constant(name), *constant.mutable_tensor());
    }
  }

  void write(const Node& node, schema::Node& out) {
    out.set_name(node.name);
    out.set_op(node.op);
    out.set_domain(node.domain);
    out.set_on_dla(node.device == Device::Dla);
    if (node.precision != precision_) out.set_precision(static_cast<schema::Precision>(node.precision));
    assign(out.mutable_inputs(), node.inputs);
    assign(out.mutable_outputs(), node.outputs);
    for (const auto& [name, value] : node.attributes) {
      schema::Attribute& attribute = *out.add_attributes();
      attribute.set_name(name);
      std::visit([&](const auto& held) { this->set(attribute, held); }, value);
    }
    for (const Origin& origin : node.origins) {
      schema::Node::Origin& stored = *out.add_origins();
      stored.set_name(origin.name);
      stored.set_op(origin.op);
    }
  }

  void write(const Tensor& tensor, schema::Tensor& out) {
    out.set_type(static_cast<uint32_t>(tensor.type()));
    write(tensor.shape(), out.mutable_shape());
    out.set_offset(offset_);
    offset_ += weights_.emplace_back(tensor.bytes()).size();
    offset_ += weights_.emplace_back(padding_after(offset_)).size();
  }

  using Out = schema::Attribute;
  static void set(Out& out, int64_t value) { out.set_integer(value); }
  static void set(Out& out, float value) { out.set_real(value); }
  static void set(Out& out, const std::string& value) { out.set_text(value); }
  static void set(Out& out, const std::vector<int64_t>& list) {
    assign(out.mutable_integers()->mutable_values(), list);
  }
  static void set(Out& out, const std::vector<float>& list) { assign(out.mutable_reals()->mutable_values(), list); }
  static void set(Out& out, const std::vector<std::string>& list) {
    assign(out.mutable_texts()->mutable_values(), list);
  }
  static void set(Out& out, const VerbatimAttribute& value) { out.set_verbatim(value.bytes); }
  void set(Out& out, const Tensor& value) { write(value, *out.mutable_tensor()); }

  std::vector<Bytes> weights_;
  size_t offset_ = 0;
  Precision precision_ = Precision::Fp32;
};

class Decoder {
 public:
  Decoder(std::shared_ptr<std::byte> weights, size_t size) : weights_(std::move(weights)), size_(size) {}

  Engine decode(const schema::Engine& stored) const {
    Engine engine{read_info(stored), read(stored.graph())};
    for (int index = 0; index < stored.graph().nodes_size(); ++index) {
      const schema::Node& node = stored.graph().nodes(index);
      engine.graph.nodes[index].precision = read(node.has_precision() ? node.precision() : stored.precision());
    }
    for (const schema::Engine::Scale& entry : stored.scales()) {
      if (!std::isnormal(entry.scale()) || entry.scale() < 0) invalid("a scale is impossible");
      engine.graph.scales.emplace(entry.tensor(), entry.scale());
    }
    for (const schema::Engine::KernelChoice& entry : stored.kernels())
      engine.kernels.emplace(entry.problem(), entry.kernel());
    return engine;
  }

 private:
  static Precision read(schema::Precision stored) {
    if (!schema::Precision_IsValid(stored)) invalid("a precision is unknown");
    return static_cast<Precision>(stored);
  }

  static Shape read(const schema::Shape& stored) {
    Shape shape = to_vector(stored.dimensions());
    if (shape.size() > limits::kRank || std::ranges::any_of(shape, [](int64_t length) { return length < kDynamic; })) {
      invalid("a shape is impossible");
    }
    element_count(shape);
    return shape;
  }

  static EngineInfo read_info(const schema::Engine& stored) {
    EngineInfo info{.built_by = stored.built_by(),
                    .model_name = stored.model_name(),
                    .model_fingerprint = stored.model_fingerprint(),
                    .scales_fingerprint = stored.scales_fingerprint(),
                    .layers_fingerprint = stored.layers_fingerprint(),
                    .precision = read(stored.precision()),
                    .max_sequential_batch = stored.max_sequential_batch()};
    if (info.max_sequential_batch < 1 || info.max_sequential_batch > limits::kElements)
      invalid("its batch is impossible");
    if (stored.has_dla()) {
      const schema::Engine::Dla& dla = stored.dla();
      info.dla = {dla.core(), dla.board(), dla.trt(), dla.description(), dla.subgraphs()};
    }
    if (stored.ranges_size() != stored.graph().inputs_size()) invalid("its inputs and their ranges differ in number");
    for (int i = 0; i < stored.ranges_size(); ++i) {
      const schema::Engine::ShapeRange& range = stored.ranges(i);
      info.ranges.push_back({stored.graph().inputs(i).name(), read(range.min()), read(range.opt()), read(range.max())});
      const ShapeRange& shapes = info.ranges.back();
      if (!is_static(shapes.min) || !is_within(shapes.opt, shapes)) invalid("a range is impossible");
    }
    return info;
  }

  Graph read(const schema::Graph& stored) const {
    Graph graph{.outputs = to_vector(stored.outputs())};
    for (const schema::Graph::Constant& constant : stored.constants()) {
      graph.values[constant.name()] = Value::of(read(constant.tensor()));
    }
    for (const schema::Graph::Input& input : stored.inputs()) {
      graph.inputs.push_back(input.name());
      graph.values[input.name()] = {.type = data_type_from_code(input.type()),
                                    .shape = read(input.shape()),
                                    .dimension_names = to_vector(input.dimension_names())};
    }
    if (std::cmp_greater(stored.nodes_size(), limits::kNodes)) invalid("it has more than {} nodes", limits::kNodes);
    for (const schema::Node& node : stored.nodes()) graph.nodes.push_back(read(node));
    return graph;
  }

  Node read(const schema::Node& stored) const {
    Node node{.name = stored.name(),
              .op = stored.op(),
              .inputs = to_vector(stored.inputs()),
              .outputs = to_vector(stored.outputs()),
              .domain = stored.domain(),
              .device = stored.on_dla() ? Device::Dla : Device::Gpu};
    for (const schema::Attribute& attribute : stored.attributes())
      node.attributes.emplace(attribute.name(), read(attribute));
    for (const schema::Node::Origin& origin : stored.origins()) node.origins.push_back({origin.name(), origin.op()});
    return node;
  }

  Attribute read(const schema::Attribute& stored) const {
    switch (stored.value_case()) {
      case schema::Attribute::kInteger: return stored.integer();
      case schema::Attribute::kReal: return stored.real();
      case schema::Attribute::kText: return stored.text();
      case schema::Attribute::kIntegers: return to_vector(stored.integers().values());
      case schema::Attribute::kReals: return to_vector(stored.reals().values());
      case schema::Attribute::kTexts: return to_vector(stored.texts().values());
      case schema::Attribute::kTensor: return read(stored.tensor());
      default: return VerbatimAttribute{stored.verbatim()};
    }
  }

  Tensor read(const schema::Tensor& stored) const {
    const size_t offset = std::min<size_t>(stored.offset(), size_);
    Tensor tensor(data_type_from_code(stored.type()), read(stored.shape()), {weights_, weights_.get() + offset});
    if (offset % kWeightAlignment != 0 || tensor.bytes().size() > size_ - offset)
      invalid("a tensor lies outside the weights");
    return tensor;
  }

  std::shared_ptr<std::byte> weights_;
  size_t size_;
};

}  // namespace

Bytes padding_after(size_t size) {
  static constexpr std::array<std::byte, kWeightAlignment> kZeros{};
  return Bytes(kZeros).first((kWeightAlignment - size % kWeightAlignment) % kWeightAlignment);
}

EncodedEngine encode_engine(const EngineInfo& info, const Graph& graph, const KernelChoices& kernels) {
  return Encoder().encode(info, graph, kernels);
}

Engine decode_engine(Bytes description, const std::shared_ptr<std::byte>& weights, size_t weights_size) {
  schema::Engine stored;
  if (!parse_protobuf({reinterpret_cast<const char*>(description.data()), description.size()}, stored))
    invalid("its description cannot be parsed");
  return Decoder(weights, weights_size).decode(stored);
}

}  // namespace tandem
