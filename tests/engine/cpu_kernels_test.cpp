// The CPU's kernels against the reference evaluator, for each instruction set, at the sizes where they change course:
// past a vector, a tile, a panel, a slice of the weights and a band of the input.

#include <gtest/gtest.h>

#include <algorithm>

#include "backends/cpu/cpu_backend.h"
#include "engine/planner/planner.h"
#include "engine/running.h"
#include "graph/evaluator.h"
#include "support/dice.h"
#include "support/random_graph.h"
#include "support/trials.h"

namespace tandem::testing {
namespace {

using cpu::InstructionSet;

std::vector<InstructionSet> instruction_sets() {
  std::vector sets{InstructionSet::Portable, InstructionSet::Avx2, InstructionSet::Avx512};
  std::erase_if(sets, [](InstructionSet set) { return set > cpu::widest_instruction_set(); });
  return sets;
}

void expect_agreement(const Graph& graph, const std::vector<Tensor>& inputs) {
  const std::vector<Tensor> expected = evaluate(graph, inputs);
  for (const InstructionSet set : instruction_sets()) {
    // Three threads leave uneven shares.
    const int threads = set == InstructionSet::Avx2 ? 3 : 2;
    EXPECT_LE(relative_error(run_on(*cpu::make_backend(threads, set), graph, inputs), expected, 1), 2e-5)
        << "instruction set " << static_cast<int>(set) << '\n'
        << listing(graph);
  }
}

void expect_agreement(const Graph& graph) { expect_agreement(graph, random_inputs(graph)); }

std::string transposed(GraphBuilder& net, const std::string& x, const Ints& permutation) {
  return net.op("Transpose", {x}, {{"perm", permutation}});
}

std::string channels_last_input(GraphBuilder& net, const Shape& shape) {
  return transposed(net, net.input(permuted(shape, {0, 2, 3, 1})), {0, 3, 1, 2});
}

struct ConvolutionCase {
  Shape input;
  int64_t outputs;
  int64_t kernel;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t groups = 1;
};

void expect_agreement(const ConvolutionCase& test, const std::string& activation) {
  GraphBuilder net;
  const size_t rank = test.input.size() - 2;
  std::string y = net.conv(net.input(test.input), test.outputs, test.kernel,
                           {{"strides", Ints(rank, test.stride)},
                            {"dilations", Ints(rank, test.dilation)},
                            {"pads", Ints(2 * rank, test.kernel / 2 * test.dilation)},
                            {"group", test.groups}});
  y = net.op("Add", {y, net.input(Shape(net.shape(y)))});
  expect_agreement(net.finish({net.op(activation, {y})}));
}

TEST(CpuKernels, ConvolveDensely) {
  for (const ConvolutionCase& test : std::vector<ConvolutionCase>{
           {{1, 3, 41, 37}, 24, 7, 2},
           {{2, 19, 23, 21}, 83, 1},
           {{1, 24, 9, 9}, 40, 1, 2},
           {{1, 130, 3, 4}, 128, 3},  // Sliced weights, shared by panel.
           {{1, 40, 14, 300}, 2, 3},  // Several bands.
           {{1, 8, 20, 20}, 17, 3, 1, 6},
           {{2, 24, 10, 10}, 60, 3, 1, 1, 3},
           {{1, 6, 12, 12}, 12, 3, 1, 1, 6},
           {{1, 5, 6, 7, 8}, 18, 3},
       }) {
    expect_agreement(test, test.kernel == 1 ? "Relu" : "HardSwish");
  }
}

/// These have the channels and pixels that repay Winograd's transforms, with any instruction set.
TEST(CpuKernels, ConvolveInTiles) {
  for (const ConvolutionCase& test : std::vector<ConvolutionCase>{
           {{2, 45, 19, 23}, 43, 3},   // Tiles and vectors hang over every end.
           {{1, 139, 8, 15}, 190, 3},  // Sliced weights, shared by panel.
           {{1, 131, 35, 32}, 70, 3},  // Several chunks of tiles, each with a pass over the weights.
       }) {
    expect_agreement(test, test.outputs == 190 ? "Relu" : "HardSwish");
  }
  GraphBuilder net;
  const std::string x = net.input({1, 48, 18, 22});
  expect_agreement(net.finish({
      net.conv(x, 48, 3, {{"pads", Ints{0, 0, 0, 0}}}),
      net.conv(x, 48, 3, {{"pads", Ints{7, 0, 1, 8}}}),
      net.op("Conv", {x, net.weights({48, 48, 3, 3})}),
  }));
}

/// Weights that come as an input go the direct way, which rounds otherwise. So the test above does reach the tiles.
TEST(CpuKernels, ChooseTilesForConstantWeights) {
  GraphBuilder net;
  const std::string x = net.input({2, 45, 19, 23});
  const std::string variable = net.input({43, 45, 3, 3});
  const std::vector<Tensor> inputs = random_inputs(net.finish({x, variable}));
  const Graph graph = net.finish({net.op("Conv", {x, variable}), net.op("Conv", {x, net.constant(inputs[1])})});
  for (const InstructionSet set : instruction_sets()) {
    const std::vector<Tensor> outputs = run_on(*cpu::make_backend(2, set), graph, inputs);
    const double difference = relative_error({outputs[1]}, {outputs[0]});
    EXPECT_TRUE(difference > 0 && difference < 1e-5) << difference;
  }
}

/// The emulation of INT8 counts on it.
TEST(CpuKernels, SumSmallIntegersExactly) {
  Dice dice(0);
  const auto integers = [&](const Shape& shape) {
    const Ints values = dice.draws(element_count(shape), -128, 127);
    return Tensor::from_floats(shape, std::vector<float>(values.begin(), values.end()));
  };
  GraphBuilder net;
  const std::vector inputs{integers({1, 48, 18, 22})};
  const Graph graph =
      net.finish({net.op("Conv", {net.input(inputs[0].shape()), net.constant(integers({48, 48, 3, 3}))})});
  const std::vector<Tensor> expected = evaluate(graph, inputs);
  for (const InstructionSet set : instruction_sets())
    EXPECT_EQ(relative_error(run_on(*cpu::make_backend(2, set), graph, inputs), expected), 0);
}

TEST(CpuKernels, ConvolveAtRandomSizes) {
  Dice dice(0);
  for (unsigned trial = 0; trial < trials(150); ++trial) {
    const Ints sizes = dice.draws(2, 1, 24);
    const Ints channels = dice.draws(2, 1, 70);
    const bool is_depthwise = trial % 3 == 0;
    expect_agreement({.input = {dice.pick<int64_t>({1, 1, 2}), channels[0], sizes[0], sizes[1]},
                      .outputs = channels[is_depthwise ? 0 : 1],
                      .kernel = dice.pick<int64_t>({1, 2, 3, 3, 3}),
                      .stride = dice.pick<int64_t>({1, 1, 1, 2, 3}),
                      .dilation = dice.pick<int64_t>({1, 1, 1, 2}),
                      .groups = is_depthwise ? channels[0] : 1},
                     "Relu");
  }
}

/// A convolution has no scalar form of them to fall back on.
TEST(CpuKernels, FuseEveryActivation) {
  for (const char* op : {"Relu", "LeakyRelu", "Elu", "Sigmoid", "HardSigmoid", "HardSwish", "Mish", "Gelu", "Tanh"})
    expect_agreement({{1, 5, 4, 9}, 11, 3}, op);
}

TEST(CpuKernels, ConvolveDepthwise) {
  for (const int64_t kernel : {2, 3, 5, 7}) {
    for (const auto& [stride, dilation] : {std::pair{1, 1}, {2, 1}, {1, 3}, {2, 2}}) {
      expect_agreement({{1, 19, 5, 83}, 19, kernel, stride, dilation, 19}, stride == 1 ? "Relu" : "Elu");
    }
  }
  expect_agreement({{2, 32, 4, 5, 9}, 32, 3, 1, 1, 32}, "Relu");
}

TEST(CpuKernels, ConvolveTransposed) {
  Dice dice(0);
  for (int trial = 0; trial < 60; ++trial) {
    GraphBuilder net;
    const auto groups = dice.pick<int64_t>({1, 2, 18});
    const Ints kernel = dice.draws(2, 1, 5);
    const std::string weights = net.weights({18, groups == 18 ? 1 : 5, kernel[0], kernel[1]});
    const std::string x = net.input({1, 18, 5, 11});
    const Attributes attributes{{"strides", dice.draws(2, 1, 4)},
                                {"dilations", dice.draws(2, 1, 3)},
                                {"pads", dice.draws(4, 0, 2)},
                                {"group", groups}};
    expect_agreement(net.finish({net.op("Tanh", {net.op("ConvTranspose", {x, weights}, attributes)})}));
  }
}

TEST(CpuKernels, MultiplyMatrices) {
  GraphBuilder net;
  const std::string queries = net.input({3, 50, 21});
  const std::string scores = net.op("MatMul", {queries, transposed(net, net.input({3, 70, 21}), {0, 2, 1})});
  expect_agreement(net.finish({
      net.op("MatMul", {transposed(net, scores, {0, 2, 1}), queries}),
      net.op("MatMul", {net.weights({9, 50}), scores}),
      net.op("Gemm", {net.input({1, 1100}), net.weights({150, 1100}), net.weights({150})}, {{"transB", int64_t{1}}}),
  }));
}

TEST(CpuKernels, Pool) {
  GraphBuilder net;
  const std::string x = net.input({2, 85, 11, 13});
  const Attributes window{{"kernel_shape", Ints{3, 5}}, {"strides", Ints{2, 1}}, {"pads", Ints{1, 2, 1, 2}}};
  expect_agreement(net.finish({net.op("MaxPool", {x}, window), net.op("AveragePool", {x}, window)}));
}

TEST(CpuKernels, ShareALongLine) {
  for (const int64_t stride : {1, 2}) expect_agreement({{1, 5, 4500}, 5, 5, stride, 3 - stride, 5}, "Elu");
  GraphBuilder net;
  const Attributes window{{"kernel_shape", Ints{3}}, {"strides", Ints{2}}, {"pads", Ints{1, 1}}};
  expect_agreement(net.finish({net.op("AveragePool", {net.input({2, 5, 4500})}, window)}));
}

TEST(CpuKernels, PoolInfinities) {
  GraphBuilder net;
  const Graph graph = net.finish({net.op("MaxPool", {net.input({1, 1, 1, 4})}, {{"kernel_shape", Ints{1, 2}}})});
  const std::vector inputs{Tensor::from_floats({1, 1, 1, 4}, {-INFINITY, -INFINITY, 1, INFINITY})};
  for (const InstructionSet set : instruction_sets())
    EXPECT_EQ(run_on(*cpu::make_backend(1, set), graph, inputs)[0].to_floats(),
              (std::vector{-INFINITY, 1.0F, INFINITY}));
}

/// Every kind of window reads and writes some of the channels of a larger image.
TEST(CpuKernels, WorkInsideConcatenations) {
  GraphBuilder net;
  const auto join = [&](const std::vector<std::string>& parts) {
    return net.op("Concat", parts, {{"axis", int64_t{1}}});
  };
  const Attributes same{{"pads", Ints{1, 1, 1, 1}}};
  const std::string stem = net.conv(net.input({2, 3, 19, 22}), 50, 1);
  const std::string x = net.op("Slice", {stem, net.list({3}), net.list({48}), net.list({1})});
  const std::string tiled = net.op("Add", {net.conv(x, 45, 3, same), x});
  const std::string inner = join({net.conv(tiled, 1, 1), tiled, net.op("Tanh", {net.conv(x, 7, 3, same)})});
  expect_agreement(net.finish({join({
      net.conv(tiled, 45, 3, {{"pads", Ints{1, 1, 1, 1}}, {"group", int64_t{45}}}),
      inner,
      net.op("MaxPool", {inner}, {{"kernel_shape", Ints{3, 3}}, {"pads", Ints{1, 1, 1, 1}}}),
      net.op("ConvTranspose", {tiled, net.weights({45, 5, 3, 3})}, same),
  })}));
}

std::string random_link(GraphBuilder& net, Dice& dice, const std::string& x) {
  const int64_t channels = net.shape(x)[1];
  const Ints strides{dice.pick<int64_t>({1, 1, 1, 2, 3}), dice.pick<int64_t>({1, 1, 1, 2})};
  if (dice.chance(0.3)) return net.op("HardSwish", {net.conv(x, dice.between(9, 19), 1, {{"strides", strides}})});
  const int64_t kernel = dice.between(2, 4);
  Attributes window{{"strides", strides}, {"pads", dice.draws(4, 0, kernel - 1)}, {"dilations", dice.draws(2, 1, 2)}};
  if (dice.chance(0.4)) {
    window["kernel_shape"] = Ints{kernel, kernel};
    window["ceil_mode"] = dice.below(2);
    return net.op(dice.chance(0.5) ? "MaxPool" : "AveragePool", {x}, window);
  }
  window["group"] = channels;
  const std::string y = net.conv(x, channels, kernel, window);
  return dice.chance(0.5) ? y : net.op("Add", {y, net.input(Shape(net.shape(y)))});
}

/// These images are large enough to go from step to step by the line.
TEST(CpuKernels, RunChains) {
  Dice dice(0);
  int64_t chained = 0;
  for (unsigned trial = 0; trial < trials(20); ++trial) {
    GraphBuilder net;
    std::string x = net.input({dice.between(1, 2), 2, 157, dice.pick<int64_t>({70, 201})});
    x = net.conv(x, 19, dice.between(1, 2), {{"pads", dice.draws(4, 0, 1)}});
    for (int link = 0; link < 3; ++link) x = random_link(net, dice, x);
    const Graph graph = net.finish({x});
    expect_agreement(graph);
    const Specialization model = prepared(graph);
    const Plan plan = make_plan(model.graph, model.layers, cpu::make_backend(2)->abilities());
    chained += std::ranges::count(plan.steps, true, &Step::is_chained);
  }
  EXPECT_GE(chained, trials(30));
}

TEST(CpuKernels, MoveBetweenLayouts) {
  for (const int64_t channels : {2, 3, 4, 5, 16, 70}) {
    GraphBuilder net;
    const std::string planar = net.input({2, channels, 9, 31});
    const std::string pixels = channels_last_input(net, {2, channels, 9, 31});
    expect_agreement(net.finish({
        transposed(net, planar, {0, 2, 3, 1}),
        pixels,
        net.op("Sub", {planar, pixels}),
        net.op("Floor", {net.op("Concat", {pixels, planar}, {{"axis", int64_t{1}}})}),
        net.op("Slice", {planar, net.list({0}), net.list({31}), net.list({3}), net.list({2})}),
    }));
  }
}

/// A tile then takes a part of each of several rows, and functions without a vector form see it as one row.
TEST(CpuKernels, MapLongRowsThatHaveGaps) {
  GraphBuilder net;
  const std::string x = net.input({3, 40, 300});
  const std::string sparse = net.op("Slice", {x, net.list({0}), net.list({300}), net.list({2}), net.list({2})});
  std::vector<std::string> results;
  for (const char* op : {"Relu", "Sin", "Round", "Softsign"}) results.push_back(net.op(op, {sparse}));
  for (const char* op : {"Add", "Mod"}) {
    const Attributes attributes = op == std::string_view("Mod") ? Attributes{{"fmod", int64_t{1}}} : Attributes{};
    results.push_back(net.op(op, {transposed(net, x, {0, 2, 1}), net.weights({3, 300, 40}, 1, 2)}, attributes));
  }
  expect_agreement(net.finish(results));
}

TEST(CpuKernels, ReduceAndNormalize) {
  for (const Shape& shape : {Shape{2, 2, 37, 41}, Shape{1, 21, 9, 20}, Shape{2, 70, 3, 5}}) {
    GraphBuilder net;
    std::vector<std::string> results;
    for (const std::string& x : {net.input(shape), channels_last_input(net, shape)}) {
      for (const char* op : {"Softmax", "LogSoftmax", "ArgMax", "ArgMin"})
        results.push_back(net.op(op, {x}, {{"axis", int64_t{1}}}));
      for (const char* op : {"ReduceMean", "ReduceMax", "ReduceMin", "ReduceL1", "ReduceL2", "ReduceProd"}) {
        for (const Ints& axes : {Ints{1}, Ints{2, 3}, Ints{1, 3}}) results.push_back(net.op(op, {x, net.list(axes)}));
      }
      results.push_back(net.op("InstanceNormalization", {x, net.weights({shape[1]}), net.weights({shape[1]})}));
    }
    expect_agreement(net.finish(results));
  }
}

/// As in a detector's head, where each of a box's sides has a distribution.
TEST(CpuKernels, NormalizeAFewRowsOfEachPixel) {
  GraphBuilder net;
  const std::string boxes = net.op("Slice", {net.input({2, 37, 9, 16}), net.list({0}), net.list({4}), net.list({2})});
  expect_agreement(net.finish({net.op("Softmax", {boxes}), net.op("ArgMax", {boxes}, {{"axis", int64_t{3}}})}));
}

TEST(CpuKernels, KeepTheSmallTermsOfALongSum) {
  GraphBuilder net;
  const Shape shape{1 << 20, 2};
  const Graph graph = net.finish({net.op("ReduceSum", {net.input(shape), net.list({0})})});
  expect_agreement(graph, {Tensor::from_floats(shape, std::vector(element_count(shape), 0.1F))});
}

TEST(CpuKernels, Resize) {
  for (const char* mode : {"nearest", "linear", "cubic"}) {
    GraphBuilder net;
    std::vector<std::string> results;
    for (const int64_t channels : {1, 3, 20}) {
      const Shape shape{2, channels, 9, 12};
      for (const std::string& x : {net.input(shape), channels_last_input(net, shape)}) {
        for (const Ints& size : {Ints{20, 27}, Ints{4, 19}, Ints{13, 12}})
          results.push_back(net.op("Resize", {x, "", "", net.list({2, channels, size[0], size[1]})}, {{"mode", mode}}));
      }
    }
    expect_agreement(net.finish(results));
  }
}

/// Each value by itself, from the smallest magnitudes to those that overflow.
TEST(CpuKernels, ApproximateFunctionsOverTheirWholeRange) {
  std::vector<float> values{0, INFINITY, NAN, 1e-40F, 88.5F, 1e30F};
  for (int step = -2000; step < 700; ++step) values.push_back(std::pow(1.007F, static_cast<float>(step)));
  for (const float value : std::vector(values)) values.push_back(-value);
  const std::vector inputs{Tensor::from_floats({std::ssize(values)}, values)};

  for (const std::string op :
       {"Exp", "Log", "Sigmoid", "Tanh", "Erf", "Elu", "Selu", "Softplus", "Mish", "Gelu", "Sqrt"}) {
    GraphBuilder net;
    const Graph graph = net.finish({net.op(op, {net.input(inputs[0].shape())})});
    const std::vector<float> expected = evaluate(graph, inputs)[0].to_floats();
    // Gelu's tail is right to a share of its argument, not of itself.
    const double least_error = op == "Gelu" ? 1e-6 : 1e-35;
    for (const InstructionSet set : instruction_sets()) {
      const std::vector<float> actual = run_on(*cpu::make_backend(1, set), graph, inputs)[0].to_floats();
      for (size_t i = 0; i < values.size(); ++i) {
        if (actual[i] == expected[i] || (std::isnan(actual[i]) && std::isnan(expected[i]))) continue;
        ASSERT_TRUE(std::isfinite(expected[i]) &&
                    std::abs(actual[i] - expected[i]) <= 1.5e-6 * std::abs(expected[i]) + least_error)
            << op << " of " << values[i] << " is " << expected[i] << ", not " << actual[i];
      }
    }
  }
}

TEST(CpuKernels, AgreeOnRandomGraphs) {
  for (unsigned seed = 2000; seed < 2000 + trials(500); ++seed) expect_agreement(random_graph(seed));
}

}  // namespace
}  // namespace tandem::testing
