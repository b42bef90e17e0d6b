#include "dla/broken.h"

namespace tandem::dla {
namespace {

const Shape kSmallImages = {2, 4, 2, 2};

Graph reduce_max(int64_t axis, int64_t keeps_dimensions = 1) {
  GraphBuilder g;
  return g.finish({g.op("ReduceMax", {g.input(kSmallImages), g.list({axis})}, {{"keepdims", keeps_dimensions}})});
}

Graph softmax(const Shape& shape, int64_t axis = 1) { return one_node("Softmax", {shape}, {}, {{"axis", axis}}); }

TEST(ReduceFunction, IsTheMaximumHoweverSmallTheTensor) {
  EXPECT_EQ(broken(one_node("GlobalMaxPool", {kSmallImages})), kNothing);
  EXPECT_EQ(broken(one_node("GlobalAveragePool", {kSmallImages})), Ids{"reduce-function"});
}

TEST(ReduceRelease, IsAfterJetPack60) {
  EXPECT_EQ(broken(reduce_max(1), orin("8.6.2")), Ids{"reduce-release"});
  EXPECT_EQ(broken(reduce_max(1), orin("8.6.12")), kNothing);
}

TEST(Reduce, KeepsTheBatchAndTheRank) {
  EXPECT_EQ(broken(reduce_max(0)), Ids{"reduce-batch"});
  EXPECT_EQ(broken(reduce_max(1, 0)), Ids{"tensor-rank"});
}

TEST(SoftmaxXavier, IsMissing) {
  EXPECT_EQ(broken(softmax(kSmallImages), xavier("8.5")), Ids{"softmax-xavier"});
  EXPECT_EQ(broken(softmax(kSmallImages), orin("8.4")), kNothing);
}

TEST(SoftmaxAxis, IsNotTheBatch) {
  EXPECT_EQ(broken(softmax(kSmallImages, -1)), kNothing);
  EXPECT_EQ(broken(softmax(kSmallImages, 0)), Ids{"softmax-axis"});
}

TEST(SoftmaxLength, Is1024AmongOtherDimensionsAnd8192Alone) {
  EXPECT_EQ(broken(softmax({1, 1024, 2, 1})), kNothing);
  EXPECT_EQ(broken(softmax({1, 1025, 2, 1})), Ids{"softmax-length"});
  EXPECT_EQ(broken(softmax({3, 8192, 1, 1})), kNothing);
  EXPECT_EQ(broken(softmax({3, 8193, 1, 1})), Ids{"dimension-size"});
}

TEST(LrnSize, IsOddFrom3To9) {
  const auto lrn = [](int64_t size) {
    return broken(one_node("LRN", {kSmallImages}, {}, {{"size", size}}), xavier("7.1"));
  };
  for (const int64_t size : {3, 5, 7, 9}) EXPECT_EQ(lrn(size), kNothing);
  for (const int64_t size : {1, 4, 11}) EXPECT_EQ(lrn(size), Ids{"lrn-size"});
}

}  // namespace
}  // namespace tandem::dla
