#include <set>

#include "dla/boundaries.h"
#include "dla/broken.h"
#include "support/random_graph.h"

namespace tandem::dla {
namespace {

/// Runs of Relus of these lengths, each followed by a layer on the GPU.
Graph alternating(const std::vector<int>& runs) {
  GraphBuilder g;
  std::string x = g.input(kImage);
  for (const int length : runs) {
    for (int i = 0; i < length; ++i) x = g.op("Relu", {x});
    x = g.op("Softplus", {x});
  }
  return g.finish({x});
}

TEST(Placement, KeepsAResidualBlockInOneSubgraph) {
  GraphBuilder g;
  const std::string x = g.op("Relu", {g.batch_norm(g.conv(g.input(kImage), 4, 3))});
  const Graph graph = g.finish({g.op("Add", {x, g.conv(x, 4, 1)})});
  EXPECT_EQ(sketch(graph), "00000");
}

TEST(Placement, SplitsAroundAGpuLayerOnOneBranch) {
  GraphBuilder g;
  const std::string x = g.conv(g.input(kImage), 4, 3);
  const Graph graph = g.finish({g.op("Mul", {x, g.op("HardSigmoid", {x})})});
  EXPECT_EQ(sketch(graph), "0g1");
  EXPECT_EQ(place(graph, orin(), Precision::Fp16).dla_subgraphs, 2);
  EXPECT_EQ(place(graph, orin(), Precision::Fp16).gpu_layers, 1);
}

TEST(Placement, DoesNotSplitAtAGpuLayerThatCanRunFirst) {
  GraphBuilder g;
  const std::string x = g.input(kImage);
  EXPECT_EQ(sketch(g.finish({g.op("Add", {g.op("Relu", {x}), g.op("Exp", {x})})})), "0g0");
}

TEST(Placement, SeesWhatControlFlowCaptures) {
  GraphBuilder g;
  const std::string x = g.op("Relu", {g.input(kImage)});
  const std::string branch = g.op("If", {g.input({}, DataType::Bool)});
  Graph graph = g.finish({g.op("Add", {x, branch})});
  graph.nodes[1].captures = {x};
  for (const std::string& name : {branch, graph.outputs[0]}) graph.values[name] = graph.value(x);
  EXPECT_EQ(sketch(graph), "0g1");
}

TEST(Placement, SeparatesBatchSizes) {
  GraphBuilder g;
  const std::string one = g.op("Relu", {g.input({1, 4, 8, 8})});
  EXPECT_EQ(sketch(g.finish({one, g.op("Relu", {g.input({2, 4, 8, 8})})})), "01");
}

TEST(Placement, FoldsWhatComputesAWeight) {
  GraphBuilder g;
  const std::string weights = g.op("Transpose", {g.op("Sqrt", {g.weights({3, 3, 4, 4}, 0, 1)})});
  EXPECT_EQ(sketch(g.finish({g.op("Conv", {g.input(kImage), weights})})), "..0");
}

TEST(Placement, FoldsWhatNoOutputNeeds) {
  GraphBuilder g;
  const std::string x = g.input(kImage);
  g.op("Shape", {g.op("Exp", {x})});
  EXPECT_EQ(sketch(g.finish({g.op("Relu", {x})})), "..0");
}

TEST(SubgraphLimit, Is16) {
  EXPECT_EQ(place(alternating(std::vector(16, 1)), orin(), Precision::Fp16).gpu_layers, 16);

  const Placement over = place(alternating(std::vector(17, 1)), orin(), Precision::Fp16);
  EXPECT_EQ(over.dla_subgraphs, 16);
  EXPECT_EQ(over.gpu_layers, 18);
  EXPECT_EQ(ids_of(over.nodes[32]), Ids{"subgraph-limit"});
}

TEST(SubgraphLimit, Is8InJetPack4) {
  EXPECT_EQ(sketch(alternating(std::vector(9, 1)), xavier("8.2")), "0g1g2g3g4g5g6g7ggg");
  EXPECT_EQ(sketch(alternating(std::vector(9, 1)), xavier("8.4")), "0g1g2g3g4g5g6g7g8g");
}

TEST(SubgraphLimit, KeepsTheLargest) {
  EXPECT_EQ(sketch(alternating({2, 1, 2, 2, 2, 2, 2, 2, 2}), xavier("7.1")), "00ggg11g22g33g44g55g66g77g");
}

// In FP16 each of these tensors takes 2 * 8192 * 8192 bytes for each channel, and a Relu holds two of them.
TEST(SubgraphMemory, IsUnder1GiBAtATime) {
  const auto relus = [](int64_t channels) {
    GraphBuilder g;
    std::string x = g.input({1, channels, 8192, 8192});
    for (int i = 0; i < 4; ++i) x = g.op("Relu", {x});
    return g.finish({x});
  };
  EXPECT_EQ(sketch(relus(3)), "0000");
  EXPECT_EQ(sketch(relus(4)), "0122");
  EXPECT_EQ(place(relus(4), orin(), Precision::Int8).dla_subgraphs, 1);
}

TEST(Boundaries, ListEachCrossingTensorOnce) {
  GraphBuilder g;
  const std::string x = g.input(kImage);
  const std::string inner = g.op("Add", {x, x});
  const std::string wide = g.conv(inner, 6, 1);
  const std::string gate = g.op("Exp", {wide});
  const Placement placement = place(g.finish({g.op("Mul", {wide, gate})}), orin(), Precision::Fp16);
  const auto names = [](const std::vector<const Operand*>& tensors) {
    Ids list;
    for (const Operand* tensor : tensors) list.push_back(tensor->name);
    return list;
  };
  const std::vector<Boundary> boundaries = boundaries_of(placement);
  ASSERT_EQ(boundaries.size(), 2);
  EXPECT_EQ(names(boundaries[0].inputs), Ids{x});
  EXPECT_EQ(names(boundaries[0].outputs), Ids{wide});
  EXPECT_EQ(names(boundaries[1].inputs), (Ids{wide, gate}));
  EXPECT_EQ(names(boundaries[1].outputs), placement.network.outputs);
}

void expect_every_tensor_is_written_once(const Graph& graph, const Network& network) {
  std::set<std::string> written(graph.inputs.begin(), graph.inputs.end());
  for (const Layer& layer : network.layers) {
    for (const Operand& input : layer.inputs)
      EXPECT_TRUE(input.is_constant || written.contains(input.name)) << input.name;
    for (const Operand& output : layer.outputs) EXPECT_TRUE(written.insert(output.name).second) << output.name;
  }
  for (const std::string& output : network.outputs) EXPECT_TRUE(written.contains(output) || graph.constant(output));
}

void expect_subgraphs_run_in_order(const Network& network) {
  std::vector<size_t> ready;  // For each layer, the first subgraph that may read its result.
  for (const Layer& layer : network.layers) {
    size_t earliest = 0;
    for (const size_t producer : layer.producers) {
      const bool leaves_dla = !layer.subgraph && network.layers[producer].subgraph;
      earliest = std::max(earliest, ready[producer] + (leaves_dla ? 1 : 0));
    }
    ready.push_back(layer.subgraph.value_or(earliest));
    EXPECT_GE(ready.back(), earliest) << layer.name;
  }
}

TEST(Placement, IsARunnableScheduleForRandomGraphs) {
  const auto has_low_rank = [](const Operand* tensor) { return tensor->rank() < kNativeRank; };
  for (unsigned seed = 0; seed < 300; ++seed) {
    const Graph graph = testing::random_graph(seed);
    for (const Target& target : {orin(), orin("8.4.0"), xavier("7.1"), xavier("8.0"), xavier("8.5")}) {
      SCOPED_TRACE(fmt::format("seed {} on {}", seed, to_string(target)));
      const Network network = place(graph, target, Precision::Fp16).network;
      expect_every_tensor_is_written_once(graph, network);
      expect_subgraphs_run_in_order(network);
      for (const Layer& layer : network.layers) {
        ASSERT_EQ(layer.subgraph.has_value(), layer.reasons.empty()) << layer.name;
        ASSERT_FALSE(layer.subgraph && std::ranges::any_of(layer.activations(), has_low_rank)) << layer.name;
      }
    }
  }
}

}  // namespace
}  // namespace tandem::dla
