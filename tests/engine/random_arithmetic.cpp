#include "engine/random_operands.h"

namespace tandem::testing {
namespace {

using enum DataType;

class ArithmeticGenerator : RandomOperands {
 public:
  using RandomOperands::RandomOperands;

  RandomOp generate(unsigned seed) {
    constexpr std::array kKinds{
        &ArithmeticGenerator::map,       &ArithmeticGenerator::compare,           &ArithmeticGenerator::combine,
        &ArithmeticGenerator::quantize,  &ArithmeticGenerator::rearrange,         &ArithmeticGenerator::move_blocks,
        &ArithmeticGenerator::summarize, &ArithmeticGenerator::normalize_locally, &ArithmeticGenerator::reduce};
    return finish((this->*kKinds.at(seed % kKinds.size()))());
  }

 private:
  Shape any_shape() { return draws(between(1, 4), 1, 8); }

  Shape broadcasting_to(Shape shape) {
    shape.erase(shape.begin(), shape.begin() + below(shape.size() + 1));
    for (int64_t& length : shape) length = chance(0.5) ? 1 : length;
    return shape;
  }

  Names map() {
    if (chance(0.3)) {
      const auto to = static_cast<int64_t>(any_type());
      return {build_.op("Cast", {data(any_shape(), any_type(), 0, 100)}, {{"to", to}})};
    }
    if (chance(0.3)) return {build_.op(pick_name({"Log", "Reciprocal", "Sqrt"}), {data(any_shape(), Float32, 1)})};
    return {build_.op(pick_name({"Ceil", "Cos", "Exp", "Floor", "Round", "Selu", "Sign", "Sin"}), {data(any_shape())})};
  }

  Names compare() {
    const Shape shape = any_shape();
    const auto type = pick<DataType>({Float32, Int8, UInt8, Int32, Int64});
    const Name answer = build_.op(pick_name({"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"}),
                                  {data(shape, type, -3, 3), data(broadcasting_to(shape), type, -3, 3)});
    return {answer,
            build_.op(pick_name({"And", "Or"}), {build_.op("Not", {answer}), data(broadcasting_to(shape), Bool)})};
  }

  Names combine() {
    const Shape shape = any_shape();
    const Shape other = broadcasting_to(shape);
    if (chance(0.2)) return {build_.op("Pow", {data(shape, Float32, 1), data(other)})};
    if (chance(0.2)) return {build_.op("Sum", {data(other), data(shape), data(shape)})};
    const auto type = pick<DataType>({Float32, Int8, Int32, Int64});
    const Name x = data(shape, type);
    const Name divisor = chance(0.5) ? data(other, type, 1, 9) : data(other, type, -9, -1);
    return {build_.op("Div", {x, divisor}), build_.op("Mod", {x, divisor}, {{"fmod", type == Float32 ? 1 : below(2)}})};
  }

  Names quantize() {
    const Shape shape = any_shape();
    const int64_t axis = below(shape.size());
    const Shape parameters = chance(0.5) ? Shape{} : Shape{shape[axis]};
    Tensor scales(Float32, parameters);
    Tensor zeros(chance(0.5) ? Int8 : UInt8, parameters);
    for (int64_t i = 0; i < scales.size(); ++i) {
      scales.set_real(i, pick<double>({0.125, 0.25, 1}));
      zeros.set_integer(i, below(20));
    }
    const Name scale = build_.constant(scales);
    const Name zero = build_.constant(zeros);
    const Name steps = build_.op("QuantizeLinear", {data(shape, Float32, -400, 400), scale, zero}, {{"axis", axis}});
    return {steps, build_.op("DequantizeLinear", {steps, scale, zero}, {{"axis", axis}})};
  }

  Names rearrange() {
    Shape shape = any_shape();
    const int64_t axis = below(shape.size());
    const DataType type = any_type();
    if (chance(0.25)) return {build_.op("Expand", {data(broadcasting_to(shape), type), build_.list(shape)})};
    if (chance(0.3)) return {build_.op("Flatten", {data(shape, type)}, {{"axis", axis}})};
    if (chance(0.5)) {
      const Name grown = build_.op("Unsqueeze", {data(shape, type), build_.list({axis})});
      return {grown, build_.op("Squeeze", {grown})};
    }
    const Ints lengths{shape[axis], between(1, 5)};
    shape[axis] += lengths[1];
    return build_.op_with_outputs(2, "Split", {data(shape, type), build_.list(lengths)}, {{"axis", axis}});
  }

  Names move_blocks() {
    const int64_t side = between(2, 3);
    const Name x = data({between(1, 2), side * side * between(1, 4), side * between(1, 3), side * between(1, 3)});
    return {build_.op("SpaceToDepth", {x}, {{"blocksize", side}}),
            build_.op("DepthToSpace", {x}, {{"blocksize", side}, {"mode", pick_name({"DCR", "CRD"})}})};
  }

  Names summarize() {
    const Shape shape = draws(between(3, 4), 1, 8);
    const Name x = data(shape);
    const int64_t axis = below(shape.size());
    if (chance(0.3)) return {build_.op(pick_name({"GlobalAveragePool", "GlobalMaxPool"}), {x})};
    if (chance(0.5)) return {build_.op("LpNormalization", {x}, {{"axis", axis}, {"p", between(1, 2)}})};
    const Shape row(shape.begin() + axis, shape.end());
    return {build_.op("LayerNormalization", {x, data(row), data(row)}, {{"axis", axis}, {"epsilon", 0.25F}})};
  }

  Names normalize_locally() {
    return {
        build_.op("LRN", {data(draws(between(3, 5), 1, 7))},
                  {{"size", between(1, 9)}, {"alpha", 0.5F}, {"beta", chance(0.5) ? 0.75F : 0.4F}, {"bias", 1.5F}})};
  }

  Names reduce() {
    const Shape shape = draws(between(1, 3), 1, 9);
    const Name x = data(shape, pick<DataType>({Float32, Int8, UInt8, Int32, Int64}), -9, 9);
    const int64_t axis = below(shape.size());
    if (chance(0.4)) {
      return {build_.op(pick_name({"ArgMax", "ArgMin"}), {x},
                        {{"axis", axis}, {"select_last_index", below(2)}, {"keepdims", below(2)}})};
    }
    if (chance(0.15)) return {build_.op("ReduceProd", {x, build_.list({axis})})};
    return {build_.op(pick_name({"ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceL1", "ReduceSumSquare"}),
                      {x, build_.list(chance(0.3) ? Ints{} : Ints{axis})}, {{"keepdims", below(2)}})};
  }
};

}  // namespace

RandomOp random_arithmetic(unsigned seed) { return ArithmeticGenerator(seed).generate(seed); }

}  // namespace tandem::testing
