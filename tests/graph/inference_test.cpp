#include "graph/inference.h"

#include "graph/limits.h"
#include "support/errors.h"
#include "support/graph_builder.h"

namespace tandem::testing {
namespace {

TEST(Inference, KeepsADynamicBatchAndWorksOutTheRest) {
  GraphBuilder net;
  const std::string y = net.conv(net.input({kDynamic, 3, 15, 20}), 8, 3, {{"strides", Ints{2, 2}}});
  EXPECT_EQ(net.finish({y}).shape(y), (Shape{kDynamic, 8, 7, 9}));
}

TEST(Inference, FoldsShapeArithmetic) {
  GraphBuilder net;
  const std::string x = net.input({2, 6, 5});
  const std::string doubled = net.op("Mul", {net.op("Shape", {x}), net.list({1, 2, 2})});
  const Graph graph = net.finish({doubled});
  ASSERT_NE(graph.constant(doubled), nullptr);
  EXPECT_EQ(graph.constant(doubled)->to_ints(), (Ints{2, 12, 10}));
}

TEST(Inference, SeesThroughAShapeOfWhichOnlyPartIsKnown) {
  GraphBuilder net;
  const std::string x = net.input({kDynamic, 6, 5});
  const std::string shape = net.op("Shape", {x});
  const std::string batch = net.op("Gather", {shape, net.list({0})});
  const std::string channels = net.op("Gather", {shape, net.list({1})});
  const std::string target = net.op("Concat", {batch, net.list({5}), channels}, {{"axis", int64_t{0}}});
  const std::string y = net.op("Reshape", {x, target});
  const Graph graph = net.finish({y});
  EXPECT_EQ(graph.shape(y), (Shape{kDynamic, 5, 6}));
  EXPECT_NE(graph.constant(channels), nullptr);
  EXPECT_EQ(graph.constant(batch), nullptr);
}

TEST(Inference, ReplacesAStaleDeclaredShape) {
  GraphBuilder net;
  const std::string y = net.op("Relu", {net.input({4, 3})});
  Graph graph = net.finish({y});
  graph.values[y].shape = {1, 3};
  infer(graph);
  EXPECT_EQ(graph.shape(y), (Shape{4, 3}));
}

TEST(Inference, BelievesWhatIsDeclaredForAnOpaqueNode) {
  GraphBuilder net;
  const std::string boxes = net.op("GridAnchor_TRT", {net.input({1, 100})});
  const std::string y = net.op("Transpose", {boxes});
  Graph graph = net.finish({y});
  graph.values[boxes] = {DataType::Float32, Shape{10, 4}};
  infer(graph);
  EXPECT_EQ(graph.shape(y), (Shape{4, 10}));
}

TEST(Inference, NamesTheNodeWhoseShapesClash) {
  GraphBuilder net;
  const std::string x = net.input({kDynamic, 3});
  Graph graph = net.finish({net.op("Add", {x, net.weights({2, 3})})});
  bind_shapes(graph, {{x, {5, 3}}});
  EXPECT_THAT([&] { infer(graph); }, fails_with<InvalidInput>("'Add_0' (Add)", "5x3", "2x3"));
}

TEST(Folding, LeavesAHugeResultForRunTime) {
  const auto is_folded_at = [](size_t bytes) {
    GraphBuilder net;
    const std::string y = net.op("ConstantOfShape", {net.list({static_cast<int64_t>(bytes / sizeof(float))})});
    return net.finish({y}).constant(y) != nullptr;
  };
  EXPECT_TRUE(is_folded_at(1024));
  EXPECT_FALSE(is_folded_at(limits::kFoldedTensorBytes + sizeof(float)));
}

TEST(Folding, LeavesLongWorkForRunTime) {
  constexpr int64_t kWide = 1 << 20;
  GraphBuilder net;
  const Shape space(12, 2);
  Shape many_axes{1, 1};
  many_axes.insert(many_axes.end(), space.begin(), space.end());
  Shape one_point(many_axes.size() - 1, 1);
  one_point.push_back(std::ssize(space));
  const std::vector<std::string> results{
      net.op("MaxPool", {net.weights({1, 1, 1, 1})}, {{"kernel_shape", Ints(2, kWide)}, {"pads", Ints(4, kWide / 2)}}),
      net.op("LRN", {net.op("ConstantOfShape", {net.list({1, 1 << 13, 1})})}, {{"size", kWide}}),
      net.op("Resize", {net.weights(many_axes), "", net.weights({std::ssize(many_axes)}, 1.1F, 1.2F)},
             {{"mode", std::string("cubic")}}),
      net.op("GridSample",
             {net.op("Concat", {net.weights(many_axes), net.weights(many_axes)}, {{"axis", int64_t{1}}}),
              net.weights(one_point)},
             {{"mode", std::string("cubic")}})};
  const Graph graph = net.finish(results);
  for (const std::string& name : results) EXPECT_EQ(graph.constant(name), nullptr) << name;
}

TEST(Folding, SaturatesARealFunctionOfIntegers) {
  GraphBuilder net;
  const std::string y = net.op("Exp", {net.list({0, 1000})});
  EXPECT_EQ(net.finish({y}).constant(y)->to_ints(), (Ints{1, std::numeric_limits<int64_t>::max()}));
}

}  // namespace
}  // namespace tandem::testing
