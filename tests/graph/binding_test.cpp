#include "graph/inference.h"
#include "support/errors.h"

namespace tandem::testing {
namespace {

Graph image_and_mask() {
  return {.inputs = {"image", "mask"},
          .values = {{"image", {DataType::Float32, Shape{kDynamic, 3, kDynamic}, {}, {"batch", "", "width"}}},
                     {"mask", {DataType::Float32, Shape{kDynamic, kDynamic}, {}, {"batch", "length"}}}}};
}

TEST(Binding, CarriesASymbolToTheInputsThatShareIt) {
  Graph graph = image_and_mask();
  bind_shapes(graph, {{"image", {4, 3, 9}}});
  EXPECT_EQ(graph.shape("image"), (Shape{4, 3, 9}));
  EXPECT_EQ(graph.shape("mask"), (Shape{4, kDynamic}));
}

TEST(Binding, PrefersANameToTheWildcard) {
  Graph graph = image_and_mask();
  bind_shapes(graph, {{"*", {2, 5}}, {"image", {2, 3, 9}}});
  EXPECT_EQ(graph.shape("image"), (Shape{2, 3, 9}));
  EXPECT_EQ(graph.shape("mask"), (Shape{2, 5}));
}

TEST(Binding, ListsTheInputsWhenANameIsWrong) {
  Graph graph = image_and_mask();
  EXPECT_THAT([&] { bind_shapes(graph, {{"input", {1}}}); }, fails_with<InvalidInput>("'input'", "'image', 'mask'"));
}

TEST(Binding, RefusesANegativeDimension) {
  Graph graph = image_and_mask();
  EXPECT_THAT([&] { bind_shapes(graph, {{"image", {-5, 3, 9}}}); }, fails_with<InvalidInput>("'image'", "negative"));
}

TEST(Binding, RefusesToChangeAFixedDimensionOrTheRank) {
  Graph graph = image_and_mask();
  EXPECT_THAT([&] { bind_shapes(graph, {{"image", {1, 4, 9}}}); }, fails_with<InvalidInput>("'image'", "1x4x9"));
  EXPECT_THAT([&] { bind_shapes(graph, {{"image", {1, 3}}}); }, fails_with<InvalidInput>("'image'", "1x3"));
}

}  // namespace
}  // namespace tandem::testing
