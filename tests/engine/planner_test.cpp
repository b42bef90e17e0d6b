// The random graphs show that plans are right; these show that they do no needless work.

#include "engine/planner/planner.h"

#include <gmock/gmock.h>

#include "engine/running.h"
#include "support/graph_builder.h"

namespace tandem::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::VariantWith;

Plan plan_of(const Graph& graph, Abilities abilities = {}) {
  const Specialization model = prepared(graph);
  return make_plan(model.graph, model.layers, abilities);
}

template <class Kind>
auto is() {
  return Field(&Step::operation, VariantWith<Kind>(::testing::_));
}

TEST(Planner, ChangesTheLayoutOnlyAtTheEnds) {
  GraphBuilder net;
  const std::string x = net.op("Relu", {net.batch_norm(net.conv(net.input({1, 3, 8, 8}), 4, 1))});
  const std::string y = net.op("Relu", {net.op("Add", {x, net.batch_norm(net.conv(x, 4, 1))})});
  const Plan plan = plan_of(net.finish({net.op("MaxPool", {y}, {{"kernel_shape", Ints{2, 2}}})}));
  EXPECT_THAT(plan.steps,
              ElementsAre(is<Pointwise>(), is<Convolution>(), is<Convolution>(), is<Pooling>(), is<Pointwise>()));
}

TEST(Planner, RunsAChannelsLastModelWithNoCopy) {
  GraphBuilder net;
  const std::string x = net.op("Transpose", {net.input({1, 8, 8, 3})}, {{"perm", Ints{0, 3, 1, 2}}});
  const std::string y = net.op("Transpose", {net.conv(x, 4, 3)}, {{"perm", Ints{0, 2, 3, 1}}});
  EXPECT_THAT(plan_of(net.finish({y})).steps, ElementsAre(is<Convolution>()));
}

TEST(Planner, ShufflesChannelsInOneCopy) {
  GraphBuilder net;
  std::string x = net.conv(net.input({1, 1, 4, 4}), 6, 1);
  x = net.op("Transpose", {net.op("Reshape", {x, net.list({1, 2, 3, 4, 4})})}, {{"perm", Ints{0, 2, 1, 3, 4}}});
  x = net.conv(net.op("Reshape", {x, net.list({1, 6, 4, 4})}), 1, 1);
  EXPECT_THAT(plan_of(net.finish({x})).steps, ElementsAre(is<Convolution>(), is<Pointwise>(), is<Convolution>()));
}

TEST(Planner, WritesImagesStraightIntoTheirConcatenation) {
  GraphBuilder net;
  const std::string x = net.conv(net.input({1, 3, 8, 8}), 4, 1);
  const std::string pooled = net.op("MaxPool", {x}, {{"kernel_shape", Ints{1, 1}}});
  const Graph graph = net.finish({net.conv(net.op("Concat", {x, pooled}, {{"axis", int64_t{1}}}), 1, 1)});
  EXPECT_THAT(plan_of(graph, {.sliced_images = true}).steps,
              ElementsAre(is<Convolution>(), is<Pooling>(), is<Convolution>()));
}

TEST(Planner, GivesNoRoomToTheImagesInsideAChain) {
  GraphBuilder net;
  const std::string wide = net.conv(net.input({1, 1, 128, 128}), 64, 1);
  const std::string filtered = net.conv(wide, 64, 3, {{"group", int64_t{64}}, {"pads", Ints{1, 1, 1, 1}}});
  const std::string narrow = net.conv(filtered, 1, 1);
  const Abilities abilities{.sliced_images = true, .chain_threads = 2};
  const auto chained = [](bool is_so) { return Field(&Step::is_chained, is_so); };

  const Plan plan = plan_of(net.finish({narrow}), abilities);
  EXPECT_THAT(plan.steps, ElementsAre(chained(true), chained(true), chained(false)));
  EXPECT_EQ(plan.arena_bytes, 2 * sizeof(float) * 128 * 128);
  // An image that has another reader must be whole.
  EXPECT_THAT(plan_of(net.finish({narrow, net.conv(wide, 1, 1)}), abilities).steps,
              ElementsAre(chained(false), chained(true), chained(false), chained(false)));
}

TEST(Planner, KeepsHalvesInsideAndTheModelsTypesOutside) {
  GraphBuilder net;
  const Plan plan = plan_of(net.finish({net.conv(net.input({1, 3, 8, 8}), 4, 3)}), {.float16 = true});
  EXPECT_EQ(plan.inputs[0].type, DataType::Float32);
  EXPECT_EQ(std::get<Convolution>(plan.steps.at(1).operation).output.type, DataType::Float16);
  EXPECT_EQ(plan.outputs[0].type, DataType::Float32);
}

constexpr Abilities kGpu{.float16 = true, .flexible = true};

TEST(Planner, LetsAGpuWriteThePartsOfAShuffledConcatenationInPlace) {
  GraphBuilder net;
  const std::string x = net.input({1, 3, 4, 4});
  std::string y = net.op("Concat", {net.conv(x, 8, 1), net.conv(x, 8, 1)}, {{"axis", int64_t{1}}});
  y = net.op("Transpose", {net.op("Reshape", {y, net.list({1, 2, 8, 4, 4})})}, {{"perm", Ints{0, 2, 1, 3, 4}}});
  y = net.conv(net.op("Reshape", {y, net.list({1, 16, 4, 4})}), 1, 1);
  EXPECT_THAT(plan_of(net.finish({y}), kGpu).steps,
              ElementsAre(is<Convolution>(), is<Convolution>(), is<Convolution>(), is<Pointwise>()));
}

TEST(Planner, KeepsAQdqModelInInt8OnAGpu) {
  GraphBuilder net;
  const auto rounded = [&](const std::string& x) {
    const std::string scale = net.scalar(0.01F);
    const std::string zero = net.constant(Tensor(DataType::Int8, {}));
    return net.op("DequantizeLinear", {net.op("QuantizeLinear", {x, scale, zero}), scale, zero});
  };
  const auto conv = [&](const std::string& x, int64_t channels) {
    return net.op("Conv", {x, rounded(net.weights({channels, net.shape(x)[1], 1, 1}))});
  };
  std::string x = net.op("Relu", {conv(rounded(net.input({1, 3, 8, 8})), 8)});
  x = rounded(net.op("MaxPool", {x}, {{"kernel_shape", Ints{2, 2}}}));
  x = rounded(net.op("Relu", {net.op("Add", {conv(x, 8), x})}));
  const Plan plan = plan_of(net.finish({conv(x, 1)}), {.flexible = true});

  ASSERT_THAT(plan.steps,
              ElementsAre(is<Pointwise>(), is<Convolution>(), is<Pooling>(), is<Convolution>(), is<Convolution>()));
  EXPECT_EQ(std::get<Pooling>(plan.steps[2].operation).input.type, DataType::Int8);
  const auto& middle = std::get<Convolution>(plan.steps[3].operation);
  for (const View& view : {middle.input, middle.weights, middle.epilogue.residual.value_or(View()), middle.output})
    EXPECT_EQ(view.type, DataType::Int8);
}

}  // namespace
}  // namespace tandem::testing
