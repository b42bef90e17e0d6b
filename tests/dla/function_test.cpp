#include "dla/broken.h"

namespace tandem::dla {
namespace {

constexpr Precision kInt8 = Precision::Int8;

/// The rules that a comparison breaks, and those of the Cast behind it.
std::pair<Ids, Ids> compared(const std::string& op, const Target& target, Precision precision = kInt8,
                             DataType to = DataType::Float32) {
  GraphBuilder g;
  const std::string mask = g.op(op, {g.input(kImage), g.input(kImage)});
  const Placement placement =
      place(g.finish({g.op("Cast", {mask}, {{"to", static_cast<int64_t>(to)}})}), target, precision);
  return {ids_of(placement.nodes[0]), ids_of(placement.nodes[1])};
}

TEST(UnaryFunction, IsAbsOrTrigonometry) {
  for (const std::string op : {"Abs", "Sin", "Cos", "Atan"})
    EXPECT_EQ(broken(one_node(op, {kImage}), orin(), kInt8), kNothing) << op;
  for (const std::string op : {"Exp", "Erf", "Neg", "Sqrt"})
    EXPECT_EQ(broken(one_node(op, {kImage}), orin(), kInt8), Ids{"unary-function"}) << op;
}

TEST(UnaryAbs, ArrivesIn84) {
  EXPECT_EQ(broken(one_node("Abs", {kImage}), xavier("8.2")), Ids{"unary-abs"});
  EXPECT_EQ(broken(one_node("Abs", {kImage}), xavier("8.4")), kNothing);
}

TEST(UnaryTrigonometry, ArrivesAfterJetPack60AndOnlyInInt8) {
  EXPECT_EQ(broken(one_node("Sin", {kImage}), orin("8.6.2"), kInt8), Ids{"unary-trigonometry"});
  EXPECT_EQ(broken(one_node("Sin", {kImage}), orin("8.6.12"), kInt8), kNothing);
  EXPECT_EQ(broken(one_node("Sin", {kImage}), orin("8.6.12")), Ids{"unary-int8"});
}

TEST(Comparison, ArrivesInTwoSteps) {
  EXPECT_EQ(compared("Equal", orin("8.4")).first, Ids{"comparison-equal"});
  EXPECT_EQ(compared("Equal", orin("8.5")).first, kNothing);
  EXPECT_EQ(compared("Less", orin("8.6.2")).first, Ids{"comparison-order"});
  EXPECT_EQ(compared("Greater", orin("8.6.12")).first, kNothing);
}

TEST(Comparison, NeedsInt8AndTakesItsCastAlong) {
  EXPECT_EQ(compared("Less", orin()), std::pair(kNothing, kNothing));
  EXPECT_EQ(compared("Less", orin(), Precision::Fp16), std::pair(Ids{"comparison-int8"}, Ids{"cast"}));
}

TEST(ComparisonCast, GivesReals) {
  EXPECT_EQ(compared("Less", orin(), kInt8, DataType::Int32).first, Ids{"comparison-cast"});
  EXPECT_EQ(broken(one_node("Less", {kImage, kImage}), orin(), kInt8), Ids{"comparison-cast"});
}

TEST(Cast, OfAnythingElseStaysOnTheGpu) {
  EXPECT_EQ(broken(one_node("Cast", {kImage}, {}, {{"to", int64_t{10}}})), Ids{"cast"});
}

}  // namespace
}  // namespace tandem::dla
