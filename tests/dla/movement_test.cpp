// The rules on Shuffle, Slice and Resize layers.

#include "dla/broken.h"

namespace tandem::dla {
namespace {

Graph transpose(const Ints& permutation) { return one_node("Transpose", {kImages}, {}, {{"perm", permutation}}); }

Graph reshape(const Ints& shape) {
  GraphBuilder g;
  return g.finish({g.op("Reshape", {g.input(kImages), g.list(shape)})});
}

Graph slice(const Shape& shape, int64_t axis, int64_t step = 1) {
  GraphBuilder g;
  return g.finish({g.op("Slice", {g.input(shape), g.list({1}), g.list({99}), g.list({axis}), g.list({step})})});
}

Graph resize(const std::vector<float>& scales, const std::string& mode = "nearest",
             const std::string& coordinates = "asymmetric", const std::string& rounding = "floor") {
  GraphBuilder g;
  const Attributes how = {{"mode", mode}, {"coordinate_transformation_mode", coordinates}, {"nearest_mode", rounding}};
  return g.finish({g.op("Resize", {g.input(kImages), "", g.constant(Tensor::from_floats({4}, scales))}, how)});
}

const std::vector<float> kTwice = {1, 1, 2, 2};

TEST(TensorRank, Is4OnBothSides) {
  EXPECT_EQ(broken(reshape({2, 8, 4, 6})), kNothing);
  EXPECT_EQ(broken(reshape({2, 32, 6})), Ids{"tensor-rank"});
  EXPECT_EQ(broken(reshape({2, 2, 2, 8, 6})), Ids{"tensor-rank"});
  EXPECT_EQ(broken(slice({4, 8, 6}, 1)), Ids{"tensor-rank"});
  EXPECT_EQ(broken(one_node("DepthToSpace", {kImages}, {}, {{"blocksize", int64_t{2}}})), Ids{"tensor-rank"});
}

TEST(ShuffleRelease, Is85OnBothGenerations) {
  EXPECT_EQ(broken(transpose({0, 2, 3, 1}), orin("8.4")), Ids{"shuffle-release"});
  EXPECT_EQ(broken(transpose({0, 2, 3, 1}), orin("8.5")), kNothing);
  EXPECT_EQ(broken(transpose({0, 2, 3, 1}), xavier("8.5")), kNothing);
}

TEST(ShuffleBatch, StaysFirstAndWhole) {
  EXPECT_EQ(broken(transpose({0, 3, 2, 1})), kNothing);
  EXPECT_EQ(broken(transpose({1, 0, 2, 3})), Ids{"shuffle-batch"});
  EXPECT_EQ(broken(reshape({1, 8, 8, 6})), Ids{"shuffle-batch"});
}

TEST(ShuffleBesideSlice, IsRefusedForAReshapeBefore10) {
  const auto after_concat = [](const std::string& op) {
    GraphBuilder g;
    const std::string joined = g.op("Concat", {g.input(kImages), g.input(kImages)}, {{"axis", int64_t{1}}});
    return g.finish({op == "Reshape" ? g.op(op, {joined, g.list({2, 4, 16, 6})})
                                     : g.op(op, {joined}, {{"perm", Ints{0, 1, 3, 2}}})});
  };
  EXPECT_EQ(broken(after_concat("Reshape"), orin("8.5")), Ids{"shuffle-beside-slice"});
  EXPECT_EQ(broken(after_concat("Transpose"), orin("8.5")), kNothing);
  EXPECT_EQ(broken(after_concat("Reshape"), orin("10.3")), kNothing);
}

TEST(SliceRelease, Is84) {
  EXPECT_EQ(broken(slice(kImages, 1), xavier("8.2")), Ids{"slice-release"});
  EXPECT_EQ(broken(slice(kImages, 1), xavier("8.4")), kNothing);
}

TEST(SliceStep, Is1) {
  EXPECT_EQ(broken(slice(kImages, 3, 1)), kNothing);
  EXPECT_EQ(broken(slice(kImages, 3, 2)), Ids{"slice-step"});
  EXPECT_THAT(place(slice(kImages, 3, -1), orin(), Precision::Fp16).nodes.back().reasons.front().message,
              ::testing::HasSubstr("-1"));
}

TEST(SliceBatch, IsKeptWhole) {
  EXPECT_EQ(broken(slice(kImages, 0)), Ids{"slice-batch"});
  GraphBuilder g;
  EXPECT_EQ(broken(g.finish(g.op_with_outputs(2, "Split", {g.input(kImages)}))), Ids{"slice-batch"});
}

TEST(SliceBounds, AreKnownAtBuildTime) {
  GraphBuilder g;
  const std::string x = g.input(kImages);
  const std::string channels = g.op("Shape", {x}, {{"start", int64_t{1}}, {"end", int64_t{2}}});
  EXPECT_EQ(broken(g.finish({g.op("Slice", {x, g.list({1}), channels, g.list({1})})})), kNothing);
  const std::string end = g.input({1}, DataType::Int64);
  EXPECT_THAT(broken(g.finish({g.op("Slice", {x, g.list({1}), end, g.list({1})})})),
              ::testing::Contains("slice-bounds"));
}

TEST(ResizeRelease, Is82) {
  EXPECT_EQ(broken(resize(kTwice), xavier("8.0")), Ids{"resize-release"});
  EXPECT_EQ(broken(resize(kTwice), xavier("8.2")), kNothing);
}

TEST(ResizeByScales, NeedsThemInTheFile) {
  GraphBuilder g;
  const std::string x = g.input(kImages);
  EXPECT_EQ(broken(g.finish({g.op("Resize", {x, "", "", g.list({2, 4, 16, 12})})})), Ids{"resize-by-scales"});
  const std::string scales = g.constant(Tensor::from_floats({4}, kTwice));
  EXPECT_EQ(broken(g.finish({g.op("Resize", {x, "", g.op("Abs", {scales})})})), Ids{"resize-by-scales"});
  EXPECT_EQ(broken(g.finish({g.op("Resize", {x, "", scales})})), kNothing);
}

TEST(ResizeScales, AreWholeAndBounded) {
  EXPECT_EQ(broken(resize({1, 1, 32, 1})), kNothing);
  EXPECT_EQ(broken(resize({1, 1, 4, 4}, "linear", "half_pixel")), kNothing);
  EXPECT_EQ(broken(resize({1, 1, 4, 5}, "linear", "half_pixel")), Ids{"resize-scales"});
  for (const std::vector<float>& scales :
       {std::vector<float>{1, 1, 33, 1}, {1, 1, 1.5, 2}, {1, 1, 0.5, 0.5}, {1, 2, 2, 2}}) {
    EXPECT_EQ(broken(resize(scales)), Ids{"resize-scales"});
  }
}

TEST(ResizeNearestOnly, HoldsIn82) {
  EXPECT_EQ(broken(resize(kTwice, "linear", "half_pixel"), xavier("8.2")), Ids{"resize-nearest-only"});
  EXPECT_EQ(broken(resize(kTwice, "linear", "half_pixel"), xavier("8.4")), kNothing);
}

TEST(ResizeMode, IsOneOfFivePairings) {
  EXPECT_EQ(broken(resize(kTwice, "nearest", "half_pixel", "round_prefer_floor")), kNothing);
  EXPECT_EQ(broken(resize(kTwice, "nearest", "half_pixel", "round_prefer_ceil")), kNothing);
  EXPECT_EQ(broken(resize(kTwice, "linear", "pytorch_half_pixel")), kNothing);
  for (const Graph& graph : {resize(kTwice, "nearest", "half_pixel", "floor"),
                             resize(kTwice, "nearest", "asymmetric", "ceil"), resize(kTwice, "linear", "asymmetric"),
                             resize(kTwice, "linear", "align_corners"), resize(kTwice, "cubic", "half_pixel")}) {
    EXPECT_EQ(broken(graph), Ids{"resize-mode"});
  }
}

}  // namespace
}  // namespace tandem::dla
