#include "dla/broken.h"

namespace tandem::dla {
namespace {

TEST(ScaleMode, IsUniformPerChannelOrPerElement) {
  for (const std::string op : {"Add", "Mul"}) {
    for (const Shape& constant : {Shape{}, {1}, {4, 1, 1}, {1, 4, 1, 1}, {4, 8, 6}, {2, 4, 1, 1}}) {
      EXPECT_EQ(broken(one_node(op, {kImages}, {constant})), kNothing) << tandem::to_string(constant);
    }
    for (const Shape& constant : {Shape{6}, {8, 6}, {4, 8, 1}}) {
      EXPECT_EQ(broken(one_node(op, {kImages}, {constant})), Ids{"scale-mode"}) << tandem::to_string(constant);
    }
  }
}

TEST(ScaleMode, HoldsForAConstantOnTheLeft) {
  GraphBuilder g;
  EXPECT_EQ(broken(g.finish({g.op("Mul", {g.weights({6}), g.input(kImages)})})), Ids{"scale-mode"});
}

TEST(ScaleMode, TakesBatchNormalization) {
  GraphBuilder g;
  EXPECT_EQ(broken(g.finish({g.batch_norm(g.input(kImages))}), xavier("7.1")), kNothing);
}

TEST(ScaleMode, NeedsTheChannelsThirdFromTheEnd) {
  GraphBuilder g;
  EXPECT_EQ(broken(g.finish({g.batch_norm(g.input({1, 4, 2, 8, 8}))})), Ids{"scale-mode"});
}

TEST(ElementWise, HasFourOpsInEveryRelease) {
  for (const std::string op : {"Add", "Sum", "Mul", "Max", "Min"}) {
    EXPECT_EQ(broken(one_node(op, {kImages, kImages}), xavier("7.1")), kNothing) << op;
  }
}

TEST(ElementwiseSub, ArrivesIn82) {
  EXPECT_EQ(broken(one_node("Sub", {kImages, kImages}), xavier("8.0")), Ids{"elementwise-sub"});
  EXPECT_EQ(broken(one_node("Sub", {kImages, kImages}), xavier("8.2")), kNothing);
}

TEST(ElementwiseDivAndPow, ArriveAfterJetPack60AndOnlyInInt8) {
  for (const auto& [op, rule] : {std::pair("Div", "elementwise-div"), std::pair("Pow", "elementwise-pow")}) {
    const Graph graph = one_node(op, {kImages, kImages});
    EXPECT_EQ(broken(graph, orin("8.6.2"), Precision::Int8), Ids{rule});
    EXPECT_EQ(broken(graph, orin("8.6.12"), Precision::Int8), kNothing);
    EXPECT_EQ(broken(graph, orin("10.3"), Precision::Fp16), Ids{"elementwise-int8"});
  }
}

TEST(ElementwiseSameShape, HoldsOnXavier) {
  const Graph excited = one_node("Mul", {kImages, {2, 4, 1, 1}});
  EXPECT_EQ(broken(excited, xavier("8.5")), Ids{"elementwise-same-shape"});
  EXPECT_EQ(broken(excited, orin("8.5")), kNothing);
}

TEST(ElementwiseSameShape, SparesAConstantThatBecomesAScale) {
  const Graph scaled = one_node("Mul", {kImages}, {{4, 1, 1}});
  EXPECT_EQ(broken(scaled, xavier("8.4")), kNothing);

  GraphBuilder g;
  const std::string shared = g.scalar(2);
  EXPECT_EQ(broken(g.finish({g.op("Mul", {g.op("Mul", {g.input(kImages), shared}), shared})}), xavier("8.5")),
            Ids{"elementwise-same-shape"});
}

TEST(ScaleFromConstant, IsUncertainBefore841) {
  EXPECT_EQ(broken(one_node("Add", {kImages}, {{4, 1, 1}}), orin("8.4.0")), Ids{"scale-from-constant"});
  EXPECT_EQ(broken(one_node("Add", {kImages}, {{4, 1, 1}}), orin("8.4.1")), kNothing);
  EXPECT_EQ(broken(one_node("Add", {{1, 4, 8, 6}}, {{4, 8, 6}}), xavier("8.0")), kNothing);
}

TEST(ElementwiseBroadcast, IsPerChannelOrPerSample) {
  for (const Shape& other : {Shape{2, 4, 1, 1}, {2, 1, 1, 1}}) {
    EXPECT_EQ(broken(one_node("Mul", {kImages, other})), kNothing) << tandem::to_string(other);
  }
  for (const Shape& other : {Shape{2, 1, 8, 6}, {2, 4, 8, 1}, {1, 4, 8, 6}}) {
    EXPECT_EQ(broken(one_node("Mul", {other, kImages})), Ids{"elementwise-broadcast"}) << tandem::to_string(other);
  }
}

TEST(ElementwiseBroadcast, LetsAConstantLeaveOutTheBatch) {
  EXPECT_EQ(broken(one_node("Sub", {kImages}, {{4, 1, 1}})), kNothing);
  EXPECT_EQ(broken(one_node("Sub", {kImages}, {{6}})), Ids{"elementwise-broadcast"});
}

TEST(ElementwiseBroadcast, HoldsWhereAConstantWidensTheTensor) {
  EXPECT_EQ(broken(one_node("Add", {{1, 1, 8, 6}}, {{4, 1, 1}})), Ids{"elementwise-broadcast"});
}

}  // namespace
}  // namespace tandem::dla
