// The expected layers are those of onnx-tensorrt's importers and of the logs that docs/agreement.md lists.

#include <fmt/ranges.h>

#include "dla/broken.h"
#include "graph/ops/normalization.h"

namespace tandem::dla {
namespace {

/// The layers in running order: capitals on the DLA, small letters on the GPU, and a '+' before an inserted one.
std::string layers_of(const Graph& graph, const Target& target = orin()) {
  std::vector<std::string> words;
  for (const Layer& layer : place(graph, target, Precision::Fp16).network.layers) {
    std::string word = (layer.is_inserted() ? "+" : "") + std::string(reported_op(layer));
    for (char& c : word) c = static_cast<char>(layer.subgraph ? std::toupper(c) : std::tolower(c));
    words.push_back(word);
  }
  return fmt::to_string(fmt::join(words, " "));
}

Graph gemm(const Attributes& attributes = {}) { return one_node("Gemm", {{2, 16}}, {{16, 8}, {8}}, attributes); }

TEST(Lowering, MakesAGemmFullyConnectedAsEachVersionDoes) {
  EXPECT_EQ(layers_of(gemm(), xavier("7.1")), "gemm +add");
  EXPECT_EQ(layers_of(gemm(), xavier("8.0")), "+shuffle GEMM +shuffle");
  EXPECT_EQ(layers_of(gemm(), xavier("8.2")), "gemm +add");
  EXPECT_EQ(layers_of(gemm(), xavier("8.4")), "+shuffle GEMM +shuffle");
}

TEST(Lowering, GivesAGemmsFactorALayer) {
  EXPECT_EQ(layers_of(one_node("Gemm", {{2, 16}}, {{16, 8}}, {{"alpha", 2.F}})),
            "+shuffle GEMM +shuffle +MUL +shuffle");
}

TEST(Lowering, FoldsABiasIntoItsProductFrom84) {
  GraphBuilder g;
  const Graph graph = g.finish({g.op("Add", {g.op("MatMul", {g.input({1, 16}), g.weights({16, 8})}), g.weights({8})})});
  EXPECT_EQ(layers_of(graph, xavier("8.0")), "+shuffle MATMUL +shuffle ADD +shuffle");
  EXPECT_EQ(layers_of(graph, xavier("8.4")), "+shuffle MATMUL +shuffle");
  EXPECT_EQ(sketch(graph, xavier("8.4")), "00");
}

TEST(Lowering, KeepsABiasApartIfTheProductIsReadToo) {
  GraphBuilder g;
  const std::string product = g.op("MatMul", {g.input({1, 16}), g.weights({16, 8})});
  EXPECT_EQ(sketch(g.finish({product, g.op("Add", {product, g.weights({8})})})), "01");
}

TEST(Lowering, ErasesAFlattenThatTheNextReshapeUndoes) {
  const auto classifier = [](int64_t window) {
    GraphBuilder g;
    const std::string x =
        g.op("Flatten", {g.op("MaxPool", {g.input(kImage)}, {{"kernel_shape", Ints{window, window}}})});
    return g.finish({g.op("Gemm", {x, g.weights({g.shape(x)[1], 3})})});
  };
  EXPECT_EQ(sketch(classifier(8)), "0.0");
  EXPECT_EQ(layers_of(classifier(8)), "MAXPOOL GEMM +shuffle");
  EXPECT_EQ(layers_of(classifier(7)), "MAXPOOL shuffle GEMM +shuffle");
}

TEST(Lowering, ErasesTransposesThatCancel) {
  GraphBuilder g;
  const std::string nhwc = g.op("Transpose", {g.op("Relu", {g.input(kImage)})}, {{"perm", Ints{0, 2, 3, 1}}});
  const std::string back = g.op("Transpose", {nhwc}, {{"perm", Ints{0, 3, 1, 2}}});
  EXPECT_EQ(sketch(g.finish({back}), xavier("8.0")), "0..");
  EXPECT_EQ(sketch(g.finish({back, nhwc}), xavier("8.0")), "0gg");
}

TEST(Lowering, KeepsTheCopyFromAnInputToAnOutput) { EXPECT_EQ(layers_of(one_node("Flatten", {{2, 8}})), "shuffle"); }

TEST(Lowering, NeedsTwoShufflesForAChannelShuffle) {
  GraphBuilder g;
  const std::string split = g.op("Reshape", {g.input(kImage), g.list({1, 2, 2, 8, 8})});
  const std::string mixed = g.op("Transpose", {split}, {{"perm", Ints{0, 2, 1, 3, 4}}});
  const Graph graph = g.finish({g.op("Reshape", {mixed, g.list(kImage)})});
  EXPECT_EQ(layers_of(graph), "shuffle shuffle");
  EXPECT_EQ(sketch(graph), "ggg");
}

TEST(Lowering, ReshapesAroundARunOfLowRankLayers) {
  GraphBuilder g;
  const std::string x = g.input({4, 8});
  EXPECT_EQ(layers_of(g.finish({g.op("Mul", {x, g.op("Sigmoid", {x})})})), "+shuffle SIGMOID MUL +shuffle");
}

TEST(Lowering, GivesAOneDimensionalWindowASecond) {
  GraphBuilder g;
  const Graph graph = g.finish({g.batch_norm(g.conv(g.input({1, 4, 8}), 4, 3))});
  EXPECT_EQ(layers_of(graph), "+shuffle CONV BATCHNORMALIZATION +shuffle");
  EXPECT_EQ(broken(one_node("Conv", {{1, 4, 40}}, {{4, 4, 33}})), Ids{"conv-kernel"});
}

TEST(Lowering, WidensAnOperandOfLowerRank) {
  EXPECT_EQ(layers_of(one_node("Add", {kImage, {4, 1, 1}})), "+shuffle ADD");
  EXPECT_EQ(layers_of(one_node("Add", {kImage}, {{4, 1, 1}})), "ADD");
}

TEST(Lowering, WritesOutTheOpsThatTensorRtLacks) {
  EXPECT_EQ(layers_of(one_node("HardSwish", {kImage})), "hardsigmoid +MUL");
  EXPECT_EQ(layers_of(one_node("Mish", {kImage})), "softplus +TANH +MUL");
  EXPECT_EQ(layers_of(one_node("LogSoftmax", {kImage})), "+SOFTMAX log");
  EXPECT_EQ(layers_of(one_node("Mean", {kImage, kImage})), "MEAN +MUL");
}

TEST(Lowering, FlattensForASoftmaxOfAnOldOpset) {
  const Attributes old = {{"axis", int64_t{3}}, {std::string(kSpansTrailingAxes), int64_t{1}}};
  EXPECT_EQ(layers_of(one_node("Softmax", {kImage}, {}, old)), "+shuffle SOFTMAX +shuffle");
  EXPECT_EQ(layers_of(one_node("Softmax", {kImage})), "SOFTMAX");
}

TEST(Lowering, LeavesShapeArithmeticToTheHost) {
  GraphBuilder g;
  const std::string x = g.input({kDynamic, 4, 8, 8});
  const std::string batch = g.op("Slice", {g.op("Shape", {x}), g.list({0}), g.list({1})});
  const std::string shape = g.op("Concat", {batch, g.list({8, 4, 8})}, {{"axis", int64_t{0}}});
  EXPECT_EQ(sketch(g.finish({g.op("Reshape", {x, shape})})), "...g");
}

TEST(Lowering, AddsShapeLayersOnlyWhereTheFileIsDynamic) {
  const auto scaffolds = [](int64_t batch) {
    Ids kinds;
    const Placement placement = place(one_node("MatMul", {{batch, 16}}, {{16, 8}}), xavier("8.0"), Precision::Fp16);
    for (const Scaffold& scaffold : placement.network.scaffolds) kinds.emplace_back(scaffold.kind);
    return kinds;
  };
  EXPECT_EQ(scaffolds(1), Ids{"Constant"});
  EXPECT_EQ(scaffolds(kDynamic), (Ids{"Constant", "Shape", "Constant", "Concatenation", "Constant", "Gather", "Shape",
                                      "Constant", "Gather"}));
}

}  // namespace
}  // namespace tandem::dla
