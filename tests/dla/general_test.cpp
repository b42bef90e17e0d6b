#include "dla/broken.h"

namespace tandem::dla {
namespace {

Graph relu(const Shape& shape, DataType type = DataType::Float32) {
  GraphBuilder g;
  return g.finish({g.op("Relu", {g.input(shape, type)})});
}

bool is_uncertain(const Graph& graph) { return place(graph, orin(), Precision::Fp16).nodes.back().is_uncertain(); }

TEST(NoDla, IsTheOnlyReasonOnSuchABoard) {
  EXPECT_EQ(broken(relu(kImage), resolve_target({.board = "orin-nx"})), kNothing);
  EXPECT_EQ(broken(relu({1, 9000, 1, 1}), resolve_target({.board = "orin-nano"})), Ids{"no-dla"});
}

TEST(TrtWithoutDla, SpansTheGapInSupport) {
  EXPECT_EQ(broken(relu(kImage), orin("10.7")), kNothing);
  EXPECT_EQ(broken(relu(kImage), orin("10.8")), Ids{"trt-without-dla"});
  EXPECT_EQ(broken(relu(kImage), orin("11.4.0")), Ids{"trt-without-dla"});
  EXPECT_EQ(broken(relu(kImage, DataType::Float16), orin("11.4.1")), kNothing);
}

TEST(StrongTyping, NeedsFloat16From11) { EXPECT_EQ(broken(relu(kImage), orin("11.4.1")), Ids{"strong-typing"}); }

TEST(Precision, IsFp16OrInt8) {
  EXPECT_EQ(broken(relu(kImage), orin(), Precision::Int8), kNothing);
  EXPECT_EQ(broken(relu(kImage), orin(), Precision::Fp32), Ids{"precision"});
}

TEST(DynamicShapes, AreRefusedInAnyDimension) {
  EXPECT_EQ(broken(relu({kDynamic, 4, 8, 8})), Ids{"dynamic-shapes"});
  EXPECT_EQ(broken(one_node("Conv", {{1, 4, kDynamic, kDynamic}}, {{4, 4, 3, 3}})), Ids{"dynamic-shapes"});
}

TEST(DynamicShapes, HideNoOtherRule) {
  EXPECT_EQ(broken(relu({kDynamic, 9000, 1, 1})), (Ids{"dynamic-shapes", "dimension-size"}));
}

TEST(DataType, IsReal) {
  EXPECT_EQ(broken(relu(kImage, DataType::Float16)), kNothing);
  EXPECT_EQ(broken(relu(kImage, DataType::Int32)), Ids{"data-type"});
}

TEST(DimensionSize, IsAtMost8192) {
  for (const size_t axis : {1, 2, 3}) {
    Shape shape = {1, 1, 1, 1};
    shape[axis] = 8192;
    EXPECT_EQ(broken(relu(shape)), kNothing);
    shape[axis] = 8193;
    EXPECT_EQ(broken(relu(shape)), Ids{"dimension-size"});
  }
}

TEST(DimensionSize, HoldsForTheResult) {
  EXPECT_EQ(broken(one_node("Conv", {kImage}, {{8192, 4, 1, 1}})), kNothing);
  EXPECT_EQ(broken(one_node("Conv", {kImage}, {{8193, 4, 1, 1}})), Ids{"dimension-size"});
}

TEST(BatchSize, IsAtMost4096OverAllLeadingDimensions) {
  EXPECT_EQ(broken(relu({4096, 1, 1, 1})), kNothing);
  EXPECT_EQ(broken(relu({4097, 1, 1, 1})), Ids{"batch-size"});
  EXPECT_EQ(broken(relu({64, 64, 2, 2, 2})), kNothing);
  EXPECT_EQ(broken(relu({64, 65, 2, 2, 2})), Ids{"batch-size"});
}

TEST(BatchSize, IsAtMost32Before8) {
  EXPECT_EQ(broken(relu({32, 1, 1, 1}), xavier("7.1")), kNothing);
  EXPECT_EQ(broken(relu({33, 1, 1, 1}), xavier("7.1")), Ids{"batch-size-32"});
  EXPECT_EQ(broken(relu({33, 1, 1, 1}), xavier("8.0")), kNothing);
}

TEST(UnsupportedOp, IsCertain) {
  for (const std::string op : {"Dropout", "Identity", "Sum"}) {
    EXPECT_EQ(broken(one_node(op, {kImage})), Ids{"unsupported-op"}) << op;
    EXPECT_FALSE(is_uncertain(one_node(op, {kImage}))) << op;
  }
}

TEST(Normalization, IsOnlyBatchNorm) {
  EXPECT_EQ(broken(one_node("InstanceNormalization", {kImage}, {{4}, {4}})), Ids{"normalization"});
  EXPECT_EQ(broken(one_node("LayerNormalization", {kImage}, {{8}})), Ids{"normalization"});
  EXPECT_EQ(broken(one_node("BatchNormalization", {kImage}, {{4}, {4}, {4}, {4}})), kNothing);
}

TEST(MatrixProduct, NeedsAConstantMatrix) {
  EXPECT_EQ(broken(one_node("MatMul", {kImage}, {{8, 8}})), kNothing);
  EXPECT_EQ(broken(one_node("MatMul", {kImage}, {{4, 8, 8}})), Ids{"matrix-product"});
  EXPECT_EQ(broken(one_node("MatMul", {kImage, {8, 8}})), Ids{"matrix-product"});
}

TEST(DataDependentShape, IsCertainBehindNonZero) {
  GraphBuilder g;
  const std::string places = g.op("NonZero", {g.input(kImage)});
  const Graph graph = g.finish({g.op("Relu", {g.op("Cast", {places}, {{"to", int64_t{1}}})})});
  EXPECT_EQ(broken(graph), Ids{"data-dependent-shape"});
  EXPECT_FALSE(is_uncertain(graph));
}

TEST(LowRank, IsUncertainIn7) {
  EXPECT_EQ(broken(relu({1, 8, 8}), xavier("7.1")), Ids{"low-rank-in-trt-7"});
  EXPECT_EQ(broken(relu(kImage), xavier("7.1")), kNothing);
  EXPECT_EQ(broken(relu({1, 8, 8}), xavier("8.0")), kNothing);
}

TEST(OpaqueOp, NeedsNoShapes) { EXPECT_EQ(broken(one_node("EfficientNMS_TRT", {kImage})), Ids{"opaque-op"}); }

TEST(ExplicitQuantization, KeepsEveryLayerOffTheDla) {
  GraphBuilder g;
  const std::string quantized = g.op("QuantizeLinear", {g.input(kImage), g.scalar(0.1F)});
  const Graph graph = g.finish({g.op("Relu", {g.op("DequantizeLinear", {quantized, g.scalar(0.1F)})})});
  for (const NodePlacement& node : place(graph, orin(), Precision::Int8).nodes) {
    EXPECT_EQ(ids_of(node), Ids{"explicit-quantization"});
  }
}

TEST(ExplicitQuantization, IgnoresANodeThatNoOutputNeeds) {
  GraphBuilder g;
  const std::string x = g.input(kImage);
  g.op("QuantizeLinear", {x, g.scalar(0.1F)});
  EXPECT_EQ(broken(g.finish({g.op("Relu", {x})})), kNothing);
}

TEST(Int8, IsUncertainIn11) {
  EXPECT_EQ(broken(relu(kImage, DataType::Float16), orin("11.4"), Precision::Int8), Ids{"int8-in-trt-11"});
  EXPECT_EQ(broken(relu(kImage, DataType::Float16), orin("10.7"), Precision::Int8), kNothing);
}

TEST(NoRule, LeavesTheNodeUncertain) {
  const Attributes dilated = {{"kernel_shape", Ints{2, 2}}, {"dilations", Ints{2, 2}}};
  for (const Graph& graph : {one_node("Conv", {kImage, {4, 4, 3, 3}}), one_node("MaxPool", {kImage}, {}, dilated),
                             one_node("BatchNormalization", {kImage, {4}}, {{4}, {4}, {4}})}) {
    EXPECT_EQ(broken(graph), Ids{"no-rule"}) << graph.nodes[0].op;
    EXPECT_TRUE(is_uncertain(graph)) << graph.nodes[0].op;
  }
}

TEST(NoRule, YieldsToAGeneralLimit) {
  const Graph graph = one_node("Conv", {{1, 1, 1, 8400}, {1, 1, 1, 1}});
  EXPECT_EQ(broken(graph), (Ids{"dimension-size", "no-rule"}));
  EXPECT_FALSE(is_uncertain(graph));
}

TEST(UnknownShape, LeavesANodeBehindAPluginUncertain) {
  GraphBuilder g;
  const Graph graph = g.finish({g.op("Conv", {g.op("Plugin", {g.input(kImage)}), g.weights({4, 4, 3, 3})})});
  EXPECT_EQ(broken(graph), Ids{"unknown-shape"});
  EXPECT_TRUE(is_uncertain(graph));
}

}  // namespace
}  // namespace tandem::dla
