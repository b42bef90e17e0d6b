#include <gmock/gmock.h>

#include <algorithm>

#include "graph/evaluator.h"
#include "passes/layout/channels_first.h"
#include "passes/passes.h"
#include "support/graph_builder.h"
#include "support/random_graph.h"
#include "support/trials.h"

namespace tandem::testing {
namespace {

using ::testing::ElementsAre;

/// The ops of the graph on images, once that is seen to compute the same.
std::vector<std::string> ops_on_images(Graph graph) {
  graph.opsets[""] = 13;
  remove_dead_nodes(graph);
  Graph moved = layout::on_images(graph, layout::channels_last_values(graph), {});
  moved.values.insert(graph.values.begin(), graph.values.end());
  moved.inputs = graph.inputs;
  const std::vector<Tensor> inputs = random_inputs(graph);
  EXPECT_LE(relative_error(evaluate(moved, inputs), evaluate(graph, inputs), 1e-2), 1e-4)
      << listing(graph) << "became\n"
      << listing(moved);
  std::vector<std::string> ops;
  std::ranges::transform(moved.nodes, std::back_inserter(ops), &Node::op);
  return ops;
}

class OnImages : public ::testing::Test {
 protected:
  std::string transpose(const std::string& x, const Ints& order) { return net.op("Transpose", {x}, {{"perm", order}}); }
  std::string reshape(const std::string& x, const Ints& shape) { return net.op("Reshape", {x, net.list(shape)}); }

  GraphBuilder net;
  std::string image = net.input({2, 6, 4, 5});
};

TEST_F(OnImages, RandomGraphsKeepTheirFunction) {
  for (unsigned seed = 0; seed < trials(3000) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    ops_on_images(random_graph(seed));
  }
}

TEST_F(OnImages, TransposesSinkThroughChannelsLastNodesAndCancel) {
  std::string x = net.op("Mul", {transpose(image, {0, 2, 3, 1}), net.weights({6})});
  x = net.op("Concat", {x, net.op("Relu", {x})}, {{"axis", int64_t{3}}});
  x = net.op("Mul", {x, net.op("ReduceMean", {x, net.list({1, 2})})});
  x = net.op("Pad", {x, net.list({0, 1, 0, 0, 0, 0, 2, 0})});
  EXPECT_THAT(ops_on_images(net.finish({transpose(x, {0, 3, 1, 2})})),
              ElementsAre("Mul", "Relu", "Concat", "ReduceMean", "Mul", "Pad"));
}

TEST_F(OnImages, AChannelsLastInputIsTransposedFirst) {
  const std::string x = transpose(net.op("Sub", {image, net.weights({5})}), {0, 3, 1, 2});
  EXPECT_THAT(ops_on_images(net.finish({x})), ElementsAre("Transpose", "Sub"));
}

TEST_F(OnImages, AFlattenInEitherOrderGoesIntoTheKernel) {
  for (const std::string& x : {image, transpose(image, {0, 2, 3, 1})}) {
    const std::string y = net.op("Gemm", {net.op("Flatten", {x}), net.weights({7, 120}), net.weights({7})},
                                 {{"transB", int64_t{1}}, {"alpha", 0.5F}, {"beta", 2.0F}});
    EXPECT_THAT(ops_on_images(net.finish({y})), ElementsAre("Conv", "Reshape"));
  }
}

TEST_F(OnImages, TokensStayAnImage) {
  const std::string tokens = transpose(reshape(image, {2, 6, 20}), {0, 2, 1});
  const std::string x = net.op("Add", {tokens, net.op("MatMul", {tokens, net.weights({6, 6})})});
  EXPECT_THAT(ops_on_images(net.finish({reshape(transpose(x, {0, 2, 1}), {2, 6, 4, 5})})), ElementsAre("Conv", "Add"));
}

TEST_F(OnImages, GroupsOfChannelsInAFifthAxisAreChannels) {
  const std::string x = net.op("Mul", {reshape(image, {2, 2, 3, 4, 5}), net.weights({2, 1, 1, 1})});
  const std::string sum = net.op("ReduceSum", {x, net.list({1})}, {{"keepdims", int64_t{0}}});
  EXPECT_THAT(ops_on_images(net.finish({sum})), ElementsAre("Mul", "Conv"));
}

TEST_F(OnImages, ASoftmaxOverGroupsOfChannelsGetsThemAsItsChannels) {
  const std::string x = net.op("Softmax", {reshape(image, {2, 2, 3, 4, 5})}, {{"axis", int64_t{1}}});
  EXPECT_THAT(ops_on_images(net.finish({reshape(x, {2, 6, 4, 5})})), ElementsAre("Reshape", "Softmax", "Reshape"));
}

TEST_F(OnImages, WindowsOverOneOrThreeAxesBecomePlanar) {
  for (const Shape& shape : {Shape{2, 3, 9}, Shape{2, 3, 4, 5, 6}}) {
    const std::string x = net.batch_norm(net.conv(net.input(shape), 4, 3, {{"pads", Ints(2 * shape.size() - 4, 1)}}));
    EXPECT_THAT(ops_on_images(net.finish({x})), ElementsAre("Reshape", "Conv", "BatchNormalization", "Reshape"));
  }
}

}  // namespace
}  // namespace tandem::testing
