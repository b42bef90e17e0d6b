#include "dla/causes/causes.h"

#include "dla/broken.h"
#include "dla/causes/patterns.h"
#include "dla/work_shares.h"

namespace tandem::dla {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const Shape kLargeImage = {1, 4, 18, 18};

std::vector<Problem> causes_of(const Graph& graph, const Target& target = orin()) {
  return root_causes(graph, place(graph, target, Precision::Fp16), parser_objections(graph, target.trt));
}

double share_of(const Graph& graph) { return work_shares(place(graph, orin(), Precision::Fp16)).on_dla; }

auto has_id(const std::string& id) { return ::testing::Field(&Problem::id, id); }

TEST(RootCauses, AreNoneForAModelThatFits) { EXPECT_TRUE(causes_of(one_node("Relu", {kLargeImage})).empty()); }

TEST(RootCauses, GroupNodesByRule) {
  GraphBuilder g;
  const auto causes = causes_of(g.finish({g.op("Exp", {g.op("Exp", {g.op("Sqrt", {g.input(kLargeImage)})})})}));
  ASSERT_THAT(causes, ElementsAre(has_id("unary-function")));
  EXPECT_THAT(causes[0].message, HasSubstr("2 Exp, 1 Sqrt"));
  EXPECT_THAT(causes[0].nodes, ElementsAre("Sqrt_0", "Exp_1", "Exp_2"));
  EXPECT_THAT(causes[0].message, HasSubstr("'Sqrt_0'"));
}

TEST(RootCauses, PutMoreWorkFirstAndAssumptionsLast) {
  GraphBuilder g;
  const std::string product = g.op("Conv", {g.input(kLargeImage), g.input({4, 4, 1, 1})});
  const Graph graph = g.finish({g.conv(g.op("Exp", {product}), 4, 1, {{"strides", Ints{9, 9}}})});
  EXPECT_THAT(causes_of(graph), ElementsAre(has_id("conv-stride"), has_id("unary-function"), has_id("no-rule")));
}

TEST(RootCauses, PutDynamicShapesFirst) {
  GraphBuilder g;
  const std::string strided = g.conv(g.input(kLargeImage), 4, 1, {{"strides", Ints{9, 9}}});
  const Graph graph = g.finish({strided, g.op("Relu", {g.input({kDynamic, 1, 1, 1})})});
  EXPECT_THAT(causes_of(graph), ElementsAre(has_id("dynamic-shapes"), has_id("conv-stride")));
}

TEST(RootCauses, PutTheSubgraphLimitAfterWhatCausesIt) {
  GraphBuilder g;
  std::string x = g.input(kLargeImage);
  for (int block = 0; block < 17; ++block) x = g.op("Exp", {g.conv(x, 4, 1)});
  EXPECT_THAT(causes_of(g.finish({x})), ElementsAre(has_id("unary-function"), has_id("subgraph-limit")));
}

TEST(RootCauses, CountANodeForItsDeepestFaultAlone) {
  const Graph graph = one_node("ReduceMean", {{1, 4, 9000}});
  EXPECT_EQ(broken(graph), (Ids{"reduce-function", "tensor-rank", "dimension-size"}));
  EXPECT_THAT(causes_of(graph), ElementsAre(has_id("reduce-function")));
}

// The strided convolution has fewer MACs than the 1x1 one that the Exps push past the limit.
TEST(RootCauses, BlameASplitForTheSubgraphsThatItCosts) {
  GraphBuilder g;
  std::string x = g.input(kLargeImage);
  for (int block = 0; block < 17; ++block) x = g.op("Exp", {g.conv(x, 4, 1)});
  const Graph graph = g.finish({g.conv(x, 4, 1, {{"strides", Ints{9, 9}}})});
  EXPECT_THAT(causes_of(graph), ElementsAre(has_id("unary-function"), has_id("conv-stride"), has_id("subgraph-limit")));
}

TEST(RootCauses, PutACutBeforeAFaultAtTheEnd) {
  GraphBuilder g;
  const std::string pooled = g.op("Relu", {g.op("GlobalAveragePool", {g.op("Relu", {g.input(kLargeImage)})})});
  const Graph graph = g.finish({g.op("Exp", {g.op("Exp", {g.op("Add", {pooled, g.input(kLargeImage)})})})});
  EXPECT_THAT(causes_of(graph), ElementsAre(has_id("reduce-function"), has_id("unary-function")));
}

TEST(RootCauses, CountADenseLayerOnceIn71) {
  const auto causes = causes_of(one_node("MatMul", {{1, 64}}, {{64, 4}}), xavier("7.1"));
  ASSERT_THAT(causes, ElementsAre(has_id("dense-layer")));
  EXPECT_THAT(causes[0].message, HasSubstr("a kernel of 1x64"));
}

TEST(Patterns, NameRulesThatExist) {
  for (const Pattern& pattern : all_patterns()) {
    for (const std::string_view id : pattern.rules) EXPECT_NO_THROW(rule_with_id(id)) << id;
  }
}

TEST(RootCauses, SeeTheLayoutBehindTransposesAndJoins) {
  GraphBuilder g;
  const std::string nhwc = g.op("Relu", {g.op("Transpose", {g.input(kLargeImage)}, {{"perm", Ints{0, 2, 3, 1}}})});
  const Graph graph = g.finish({g.op("Concat", {nhwc, nhwc}, {{"axis", int64_t{3}}})});
  const auto causes = causes_of(graph, xavier("8.0"));
  ASSERT_THAT(causes, ElementsAre(has_id("channels-last")));
  EXPECT_THAT(causes[0].rules, ElementsAre("shuffle-release", "concat-axis"));
  EXPECT_THAT(causes_of(one_node("Concat", {kLargeImage, kLargeImage}, {}, {{"axis", int64_t{3}}})),
              ElementsAre(has_id("concat-axis")));
}

TEST(RootCauses, SeeTheDenseLayerBehindItsReshapes) {
  const auto causes = causes_of(one_node("MatMul", {kLargeImage}, {{18, 4}}));
  ASSERT_THAT(causes, ElementsAre(has_id("dense-layer")));
  EXPECT_THAT(causes[0].rules, ElementsAre("shuffle-batch"));
}

TEST(RootCauses, NameTheNodeBehindAnInsertedLayer) {
  const auto causes = causes_of(one_node("Relu", {{1, 8}}));
  ASSERT_THAT(causes, ElementsAre(has_id("tensor-rank")));
  EXPECT_THAT(causes[0].message, HasSubstr("2 inserted Shuffle. The first is inserted for 'Relu_0'"));
}

TEST(RootCauses, NeverMentionAWeight) {
  GraphBuilder g;
  const std::string slope = g.op("Unsqueeze", {g.weights({4}), g.list({1, 2})});
  EXPECT_TRUE(causes_of(g.finish({g.op("Add", {g.op("PRelu", {g.input(kLargeImage), slope}), g.scalar(1)})})).empty());
}

TEST(RootCauses, PutTheParsersRefusalFirst) {
  const auto causes = causes_of(one_node("Round", {{kDynamic, 4, 8, 8}}), xavier("8.0"));
  ASSERT_THAT(causes, ElementsAre(has_id("parser-op"), has_id("dynamic-shapes"), has_id("unary-function")));
  EXPECT_THAT(causes[0].remedy, HasSubstr("TensorRT 8.2 takes it"));
}

TEST(RootCauses, SayWhenMemorySplitsASubgraph) {
  GraphBuilder g;
  const Graph graph = g.finish({g.op("Relu", {g.op("Relu", {g.input({1, 8, 8192, 8192})})})});
  EXPECT_THAT(causes_of(graph), ElementsAre(has_id("subgraph-memory")));
}

TEST(RootCauses, SayWhenNothingRuns) {
  EXPECT_THAT(causes_of(one_node("Relu", {}, {kLargeImage})), ElementsAre(has_id("nothing-to-run")));
  EXPECT_EQ(share_of(one_node("Relu", {}, {kLargeImage})), 0);
}

// The same filters, at 18 x 18 places on the DLA and 2 x 2 on the GPU.
TEST(DlaMacShare, WeighsMultiplyAccumulates) {
  GraphBuilder g;
  const Graph graph = g.finish({g.conv(g.conv(g.input(kLargeImage), 4, 1), 4, 1, {{"strides", Ints{9, 9}}})});
  EXPECT_DOUBLE_EQ(share_of(graph), 324.0 / 328);
}

TEST(DlaMacShare, CountsNodesWhereThereAreNone) {
  GraphBuilder g;
  EXPECT_DOUBLE_EQ(share_of(g.finish({g.op("Exp", {g.op("Relu", {g.input(kLargeImage)})})})), 0.5);
}

}  // namespace
}  // namespace tandem::dla
