#include "quant/cures.h"

#include <gmock/gmock.h>

#include "graph/evaluator.h"
#include "quant/rescaler.h"
#include "support/graph_builder.h"
#include "support/random_graph.h"
#include "support/trials.h"

namespace tandem::testing {
namespace {

/// Divides every free region at random, and returns how many there were.
int shake(Graph& graph, quant::Grain grain, unsigned seed) {
  std::mt19937 random(seed);
  quant::Rescaler rescaler(graph, grain);
  int count = 0;
  for (const quant::Region& region : quant::find_regions(graph, grain)) {
    if (!region.obstacle.empty()) continue;
    rescaler.divide(region, random_tensor(random, {static_cast<int64_t>(region.factor_count)}, 2, 9).to_floats());
    ++count;
  }
  std::move(rescaler).finish();
  return count;
}

int expect_same_function(const Graph& graph, quant::Grain grain, unsigned seed = 0) {
  Graph shaken = graph;
  const int count = shake(shaken, grain, seed);
  const std::vector<Tensor> inputs = random_inputs(graph, seed);
  if (count > 0) {
    EXPECT_LE(relative_error(evaluate(shaken, inputs), evaluate(graph, inputs), 1), 2e-5) << "seed " << seed << '\n'
                                                                                          << listing(graph);
  }
  return count;
}

TEST(Rescaling, KeepsTheFunctionOfRandomGraphs) {
  for (const auto grain : {quant::Grain::Tensor, quant::Grain::Channel}) {
    int regions = 0;
    for (unsigned seed = 0; seed < trials(1500); ++seed)
      regions += expect_same_function(random_graph(seed), grain, seed);
    EXPECT_GT(regions, static_cast<int>(trials(20)));
  }
}

TEST(Rescaling, FollowsChannelsThroughJoinsCutsSumsAndGroups) {
  GraphBuilder net;
  const Attributes on_channels{{"axis", int64_t{1}}};
  const std::string x = net.input({1, 3, 5, 5});
  const std::string wide =
      net.op("Concat", {net.op("Relu", {net.conv(x, 4, 1)}), net.batch_norm(net.conv(x, 8, 1))}, on_channels);
  const std::vector<std::string> halves = net.op_with_outputs(2, "Split", {wide, net.list({6, 6})}, on_channels);
  const std::string backwards = net.op("Slice", {wide, net.list({11}), net.list({0}), net.list({1}), net.list({-2})});
  const std::string sum = net.op("Add", {halves[0], net.conv(halves[1], 6, 1, {{"group", int64_t{3}}})});
  const std::string grown =
      net.op("ConvTranspose", {sum, net.weights({6, 2, 2, 2}), net.weights({4})}, {{"group", int64_t{2}}});
  const Graph graph = net.finish({net.conv(net.op("LeakyRelu", {grown}), 2, 1), net.conv(backwards, 2, 1)});
  EXPECT_EQ(expect_same_function(graph, quant::Grain::Channel), 3);
}

TEST(Rescaling, PassesAGateAndEndsInANormalization) {
  GraphBuilder net;
  const std::string x = net.conv(net.input({1, 3, 4, 4}), 4, 1);
  const std::string gated = net.op("Mul", {net.op("Sigmoid", {net.conv(x, 4, 1)}), net.op("Add", {x, net.scalar(1)})});
  const std::string normal =
      net.op("InstanceNormalization", {gated, net.weights({4}), net.weights({4})}, {{"epsilon", 0.5F}});
  EXPECT_EQ(expect_same_function(net.finish({net.op("Div", {normal, net.scalar(3)})}), quant::Grain::Tensor), 2);
}

TEST(RescaleForHalf, LeavesWhatFitsAndSaysWhatStandsInTheWay) {
  GraphBuilder net;
  const std::string fitting = net.conv(net.input({1, 1, 1, 1}), 1, 1);
  const std::string huge = net.conv(fitting, 1, 1);
  Graph graph = net.finish({net.op("Exp", {huge})});
  const quant::Cure cure = quant::rescale_for_half(graph, {{fitting, 10'000}, {huge, 70'000}});
  EXPECT_TRUE(cure.nodes.empty());
  ASSERT_EQ(cure.failures.size(), 1);
  EXPECT_THAT(cure.failures[0], ::testing::AllOf(::testing::HasSubstr(huge), ::testing::HasSubstr("(Exp)")));
}

}  // namespace
}  // namespace tandem::testing
