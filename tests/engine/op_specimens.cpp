#include "engine/op_specimens.h"

#include "graph/op.h"
#include "support/graph_builder.h"

namespace tandem::testing {
namespace {

constexpr int64_t kChannels = 8;
constexpr int64_t kSide = 8;

/// Builds the operands of one op.
class Specimen : public GraphBuilder {
 public:
  std::string image() { return conv(input({1, kChannels, kSide, kSide}), kChannels, 1); }
  std::string flags() { return op("Greater", {image(), image()}); }
  std::string rows() { return op("Flatten", {image()}); }
  std::string per_channel() { return weights({kChannels}, 0.5F, 1); }
  std::string zeros(const Shape& shape) { return constant(Tensor(DataType::Int64, shape)); }
};

struct Use {
  std::vector<std::string> inputs;
  Attributes attributes;
  size_t outputs = 1;
};

Attributes number(const std::string& name, int64_t value) { return {{name, value}}; }

Use use_of_detection(Specimen& g, const Node& node) {
  if (node.is("NonMaxSuppression")) return {{g.input({1, 16, 4}), g.input({1, 2, 16}), g.list({4})}};
  return {{g.input({1, 16, 1, 4}), g.input({1, 16, 2})},
          {{"background_class", int64_t{-1}},
           {"iou_threshold", 0.5F},
           {"max_output_boxes", int64_t{4}},
           {"score_threshold", 0.5F},
           {"backgroundLabelId", int64_t{-1}},
           {"iouThreshold", 0.5F},
           {"keepTopK", int64_t{4}},
           {"numClasses", int64_t{2}},
           {"scoreThreshold", 0.5F},
           {"shareLocation", int64_t{1}},
           {"topK", int64_t{8}}},
          4};
}

std::optional<Use> use_with_weights(Specimen& g, const Node& node) {
  if (node.is_any_of({"Conv", "ConvTranspose"})) return Use{{g.image(), g.weights({kChannels, kChannels, 3, 3})}};
  if (node.is_any_of({"Gemm", "MatMul"})) return Use{{g.rows(), g.weights({kChannels * kSide * kSide, 4})}};
  if (node.is("PRelu")) return Use{{g.image(), g.weights({kChannels, 1, 1})}};
  if (node.is("BatchNormalization"))
    return Use{{g.image(), g.per_channel(), g.per_channel(), g.per_channel(), g.per_channel()}};
  if (node.is("GroupNormalization")) return Use{{g.image(), g.per_channel(), g.per_channel()}, number("num_groups", 2)};
  if (node.is("InstanceNormalization")) return Use{{g.image(), g.per_channel(), g.per_channel()}};
  if (node.is("LayerNormalization")) return Use{{g.image(), g.weights({kSide})}};
  if (node.is("QuantizeLinear")) return Use{{g.image(), g.scalar(1)}};
  if (node.is("DequantizeLinear")) return Use{{g.input({1, kChannels, kSide, kSide}, DataType::Int8), g.scalar(1)}};
  return std::nullopt;
}

std::optional<Use> use_as_move(Specimen& g, const Node& node) {
  if (node.is("Concat")) return Use{{g.image(), g.image()}, number("axis", 1)};
  if (node.is("Split")) return Use{{g.image(), g.list({4, 4})}, number("axis", 1), 2};
  if (node.is("Slice")) return Use{{g.image(), g.list({0}), g.list({4}), g.list({1})}};
  if (node.is_any_of({"DepthToSpace", "SpaceToDepth"})) return Use{{g.image()}, number("blocksize", 2)};
  if (node.is("Transpose")) return Use{{g.image()}, {{"perm", Ints{0, 1, 3, 2}}}};
  if (node.is("Reshape")) return Use{{g.image(), g.list({1, kChannels, 2 * kSide, kSide / 2})}};
  if (node.is_any_of({"Squeeze", "Unsqueeze"})) return Use{{g.image(), g.list({0})}};
  if (node.is("Expand")) return Use{{g.conv(g.image(), kChannels, kSide), g.list({1, kChannels, kSide, kSide})}};
  if (node.is("Tile")) return Use{{g.image(), g.list({1, 2, 1, 1})}};
  if (node.is("Pad")) return Use{{g.image(), g.list({0, 0, 1, 1, 0, 0, 1, 1})}};
  if (node.is("Resize")) {
    return Use{{g.image(), "", g.constant(Tensor::from_floats({4}, {1, 1, 2, 2}))},
               {{"coordinate_transformation_mode", "asymmetric"}, {"mode", "nearest"}, {"nearest_mode", "floor"}}};
  }
  return std::nullopt;
}

std::optional<Use> use_with_indices(Specimen& g, const Node& node) {
  const Shape one{1, 1, 1, 1};
  if (node.is("Gather")) return Use{{g.image(), g.list({3, 1})}, number("axis", 1)};
  if (node.is("GatherElements")) return Use{{g.image(), g.zeros(one)}};
  if (node.is("GatherND")) return Use{{g.image(), g.zeros({1, 4})}};
  if (node.is("ScatterElements")) return Use{{g.image(), g.zeros(one), g.weights(one)}};
  if (node.is("ScatterND")) return Use{{g.image(), g.zeros({1, 4}), g.weights({1})}};
  if (node.is("GridSample")) return Use{{g.image(), g.input({1, kSide, kSide, 2})}};
  if (node.is("TopK")) return Use{{g.image(), g.list({2})}, {}, 2};
  return std::nullopt;
}

Use use_of(Specimen& g, const Node& node) {
  if (!find_op(node)) return use_of_detection(g, node);
  for (const auto family : {use_with_weights, use_as_move, use_with_indices}) {
    if (std::optional<Use> use = family(g, node)) return *use;
  }
  if (node.is_any_of({"AveragePool", "MaxPool"})) return {{g.image()}, {{"kernel_shape", Ints{2, 2}}}};
  if (node.op.starts_with("Reduce")) return {{g.image(), g.list({2, 3})}};
  if (node.is("CumSum")) return {{g.image(), g.list({1})}};
  if (node.is_any_of({"LogSoftmax", "Softmax"})) return {{g.image()}, number("axis", 1)};
  if (node.is("LRN")) return {{g.image()}, number("size", 3)};
  if (node.is("Clip")) return {{g.image(), g.scalar(0), g.scalar(6)}};
  if (node.is("Cast")) return {{g.image()}, number("to", static_cast<int64_t>(DataType::Int32))};
  if (node.is("CastLike")) return {{g.image(), g.list({0})}};
  if (node.is("Mod")) return {{g.image(), g.image()}, number("fmod", 1)};
  if (node.is_any_of({"Max", "Mean", "Min", "Sum"})) return {{g.image(), g.image()}};
  if (node.is_any_of({"And", "Or", "Xor"})) return {{g.flags(), g.flags()}};
  if (node.is("Not")) return {{g.flags()}};
  if (node.is("Where")) return {{g.flags(), g.image(), g.image()}};
  if (node.is("Constant")) return {{}, {{"value", Tensor::scalar(1)}}};
  if (node.is("ConstantOfShape")) return {{g.list({2})}, {{"value", Tensor::from_floats({1}, {1})}}};
  if (node.is("Range")) return {{g.scalar(0), g.scalar(4), g.scalar(1)}};

  Use use;
  while (use.inputs.size() < find_op(node)->min_inputs) use.inputs.push_back(g.image());
  return use;
}

}  // namespace

Graph specimen_of(const std::string& op) {
  Specimen g;
  const Use use = use_of(g, {.op = op});
  std::vector<std::string> results = g.op_with_outputs(use.outputs, op, use.inputs, use.attributes);
  const Graph bare = g.finish(results);
  for (std::string& name : results) {
    const Value& result = bare.value(name);
    if (result.type == DataType::Bool)
      name = g.op("Cast", {name}, number("to", static_cast<int64_t>(DataType::Float32)));
    if (result.type == DataType::Float32 && result.shape.value().size() == 4 && find_op({.op = op}) != nullptr)
      name = g.conv(name, kChannels, 1);
  }
  return g.finish(results);
}

}  // namespace tandem::testing
