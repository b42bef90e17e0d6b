#include "dla/broken.h"

namespace tandem::dla {
namespace {

Graph clip(float low, float high) {
  GraphBuilder g;
  return g.finish({g.op("Clip", {g.input(kImage), g.scalar(low), g.scalar(high)})});
}

TEST(ActivationFunction, IsOneOfFive) {
  for (const std::string op : {"Relu", "LeakyRelu", "Sigmoid", "Tanh"}) {
    EXPECT_EQ(broken(one_node(op, {kImage})), kNothing) << op;
  }
  for (const std::string op : {"Elu", "HardSigmoid", "HardSwish", "Mish", "Softplus"}) {
    EXPECT_EQ(broken(one_node(op, {kImage})), Ids{"activation-function"}) << op;
  }
}

TEST(ActivationClip, EndsBetween1And127) {
  EXPECT_EQ(broken(clip(0, 1)), kNothing);
  EXPECT_EQ(broken(clip(0, 127)), kNothing);
  EXPECT_EQ(broken(clip(0, 0.5F)), Ids{"activation-clip"});
  EXPECT_EQ(broken(clip(0, 128)), Ids{"activation-clip"});
}

TEST(ActivationClip, StartsAtZero) {
  EXPECT_EQ(broken(clip(-1, 6)), Ids{"activation-clip"});
  EXPECT_EQ(broken(one_node("Clip", {kImage})), Ids{"activation-clip"});
}

TEST(ActivationLeakyRelu, ArrivesIn8) {
  EXPECT_EQ(broken(one_node("LeakyRelu", {kImage}), xavier("7.1")), Ids{"activation-leaky-relu"});
  EXPECT_EQ(broken(one_node("LeakyRelu", {kImage}), xavier("8.0")), kNothing);
}

TEST(PreluRelease, Is84) {
  const Graph graph = one_node("PRelu", {kImage}, {{4, 1, 1}});
  EXPECT_EQ(broken(graph, xavier("8.2")), Ids{"prelu-release"});
  EXPECT_EQ(broken(graph, xavier("8.4")), kNothing);
}

TEST(PreluSlope, IsAConstant) {
  EXPECT_EQ(broken(one_node("PRelu", {kImage}, {{1, 4, 1, 1}})), kNothing);
  EXPECT_EQ(broken(one_node("PRelu", {kImage, {1, 4, 1, 1}})), Ids{"prelu-slope"});
}

}  // namespace
}  // namespace tandem::dla
