#include "graph/ops/elementwise.h"

#include <algorithm>
#include <array>

#include "graph/ops/families.h"

namespace tandem {
namespace {

struct Parameter {
  std::string_view attribute;
  float otherwise = 0;
};

struct ElementwiseOp {
  std::string_view name;
  ScalarOp op;
  Parameter alpha = {};
  Parameter beta = {};
};

using enum ScalarOp;

constexpr auto kOps = std::to_array<ElementwiseOp>({
    {"Abs", Abs},
    {"Acos", Acos},
    {"Acosh", Acosh},
    {"Add", Add},
    {"And", And},
    {"Asin", Asin},
    {"Asinh", Asinh},
    {"Atan", Atan},
    {"Atanh", Atanh},
    {"Ceil", Ceil},
    {"Celu", Celu, {"alpha", 1}},
    {"Cos", Cos},
    {"Cosh", Cosh},
    {"Div", Div},
    {"Elu", Elu, {"alpha", 1}},
    {"Equal", Equal},
    {"Erf", Erf},
    {"Exp", Exp},
    {"Floor", Floor},
    {"Gelu", Gelu},
    {"Greater", Greater},
    {"GreaterOrEqual", GreaterOrEqual},
    {"HardSigmoid", HardSigmoid, {"alpha", 0.2F}, {"beta", 0.5F}},
    {"HardSwish", HardSwish},
    {"IsNaN", IsNaN},
    {"LeakyRelu", LeakyRelu, {"alpha", 0.01F}},
    {"Less", Less},
    {"LessOrEqual", LessOrEqual},
    {"Log", Log},
    {"Max", Max},
    {"Mean", Add},
    {"Min", Min},
    {"Mish", Mish},
    {"Mod", Mod},
    {"Mul", Mul},
    {"Neg", Neg},
    {"Not", Not},
    {"Or", Or},
    {"PRelu", PRelu},
    {"Pow", Pow},
    {"Reciprocal", Reciprocal},
    {"Relu", Relu},
    {"Round", Round},
    {kRoundToHalf, RoundToHalf},
    {"Selu", Selu, {"alpha", 1.67326319F}, {"gamma", 1.05070102F}},
    {"Sigmoid", Sigmoid},
    {"SigmoidTable", SigmoidTable},
    {"Sign", Sign},
    {"Sin", Sin},
    {"Sinh", Sinh},
    {"Softplus", Softplus},
    {"Softsign", Softsign},
    {"Sqrt", Sqrt},
    {"Sub", Sub},
    {"Sum", Add},
    {"Swish", Silu, {"alpha", 1}},
    {"SwishTable", SiluTable, {"alpha", 1}},
    {"Tan", Tan},
    {"Tanh", Tanh},
    {"TanhTable", TanhTable},
    {"ThresholdedRelu", ThresholdedRelu, {"alpha", 1}},
    {"Where", Where},
    {"Xor", Xor},
});

constexpr bool is_variadic(std::string_view op) { return op == "Max" || op == "Mean" || op == "Min" || op == "Sum"; }

std::optional<ScalarFunction> clip_function(const Call& call) {
  if (call.is_variable(1) || call.is_variable(2) || !is_floating(call.type(0))) return std::nullopt;
  const auto bound = [&](size_t input, float otherwise) {
    return call.has(input) ? static_cast<float>(call.scalar(input)) : otherwise;
  };
  return ScalarFunction{Clip, bound(1, -INFINITY), bound(2, INFINITY)};
}

std::vector<Value> infer_elementwise(const Call& call) {
  const ScalarOp op = scalar_function_of(call)->op;
  const size_t first_value = op == Where ? 1 : 0;
  Shape shape;
  for (size_t input = 0; input < call.input_count(); ++input) {
    shape = broadcast(shape, call.shape(input));
    if (op != Pow && input > first_value) call.require_same_type(first_value, input);
  }
  const bool decides = op == IsNaN || (op >= Equal && op <= Xor);
  return {{decides ? DataType::Bool : call.type(first_value), shape}};
}

template <class T>
T read(const Tensor& tensor, int64_t position) {
  if constexpr (std::is_integral_v<T>) {
    return tensor.integer(position);
  } else {
    return tensor.real(position);
  }
}

template <class T>
void write(Tensor& tensor, int64_t position, T value) {
  if constexpr (std::is_integral_v<T>) {
    tensor.set_integer(position, value);
  } else {
    tensor.set_real(position, value);
  }
}

template <class T>
void map_elements(const Call& call, Tensor& output) {
  const ScalarFunction function = *scalar_function_of(call);
  const bool variadic = is_variadic(call.node.op);
  const auto divisor = static_cast<T>(call.node.is("Mean") ? call.input_count() : 1);
  std::vector<Shape> strides(call.input_count());
  for (size_t i = 0; i < strides.size(); ++i) strides[i] = broadcast_strides(call.shape(i), output.rank());

  for_each_index(output.shape(), [&](const Shape& index, int64_t at) {
    const auto operand = [&](size_t i) {
      return call.has(i) ? read<T>(call.tensor(i), offset_of(index, strides[i])) : 0;
    };
    T result = variadic ? operand(0) : apply(function, operand(0), operand(1), operand(2));
    for (size_t i = 1; variadic && i < call.input_count(); ++i) result = apply(function, result, operand(i));
    write(output, at, result / divisor);
  });
}

void evaluate_elementwise(const Call& call, std::span<Tensor> outputs) {
  // The result of a real function may lie beyond all integers, and saturates when it is stored.
  const ScalarOp op = scalar_function_of(call)->op;
  const bool real =
      (op >= Clip && op < Add) || is_floating(call.type(0)) || is_floating(call.type(call.input_count() - 1));
  real ? map_elements<double>(call, outputs[0]) : map_elements<int64_t>(call, outputs[0]);
}

std::vector<Value> infer_clip(const Call& call) {
  for (size_t bound = 1; bound <= 2; ++bound) {
    if (call.has(bound) && !may_equal(element_count(call.shape(bound)), 1)) {
      invalid("its bounds must be scalars, not {}", to_string(call.shape(bound)));
    }
  }
  return like_first_input(call);
}

template <class T>
void clip_elements(const Call& call, Tensor& output) {
  for (int64_t at = 0; at < output.size(); ++at) {
    T x = read<T>(call.tensor(0), at);
    if (call.has(1)) x = apply({Max}, x, read<T>(call.tensor(1), 0));
    if (call.has(2)) x = apply({Min}, x, read<T>(call.tensor(2), 0));
    write(output, at, x);
  }
}

void evaluate_clip(const Call& call, std::span<Tensor> outputs) {
  is_floating(call.type(0)) ? clip_elements<double>(call, outputs[0]) : clip_elements<int64_t>(call, outputs[0]);
}

std::vector<Value> infer_cast(const Call& call) {
  return {{call.node.is("CastLike") ? call.type(1) : data_type_from_code(call.node.get<int64_t>("to")), call.shape(0)}};
}

void evaluate_cast(const Call& call, std::span<Tensor> outputs) {
  Tensor& output = outputs[0];
  convert_elements(call.type(0), call.tensor(0).bytes().data(), 1, output.type(), output.bytes().data(), 1,
                   output.size());
}

}  // namespace

std::optional<ScalarFunction> scalar_function_of(const Call& call) {
  const Node& node = call.node;
  if (node.is("Clip")) return clip_function(call);
  const auto* found = std::ranges::find(kOps, node.op, &ElementwiseOp::name);
  if (found == kOps.end() || !node.domain.empty()) return std::nullopt;

  const auto read_parameter = [&](Parameter parameter) {
    return node.get_float(parameter.attribute, parameter.otherwise);
  };
  ScalarFunction function{found->op, read_parameter(found->alpha), read_parameter(found->beta)};
  if (function.op == Gelu && node.get_string("approximate", "none") == "tanh") function.op = GeluTanh;
  if (function.op == Mod && node.get_flag("fmod")) function.op = FMod;
  return function;
}

bool needs_table(const Node& node) {
  return node.device == Device::Dla && (node.is("Sigmoid") || node.is("Swish") || node.is("Tanh"));
}

bool is_discontinuous(const Node& node) {
  constexpr auto kJumping = std::to_array<std::string_view>(
      {"ArgMax", "ArgMin", "Ceil", "Equal", "Floor", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Mod",
       "QuantizeLinear", "Round", "Sign", "ThresholdedRelu", "TopK"});
  if (node.is("Cast")) return !is_floating(data_type_from_code(node.get_int("to", 0)));
  return node.domain.empty() && std::ranges::find(kJumping, node.op) != kJumping.end();
}

std::vector<OpDefinition> elementwise_ops() {
  std::vector<OpDefinition> ops{
      {"Cast", 1, 1, infer_cast, evaluate_cast},
      {"CastLike", 2, 2, infer_cast, evaluate_cast},
      {"Clip", 1, 3, infer_clip, evaluate_clip},
  };
  for (const ElementwiseOp& op : kOps) {
    const auto operands = static_cast<size_t>(operand_count(op.op));
    const bool variadic = is_variadic(op.name);
    ops.push_back(
        {op.name, variadic ? 1 : operands, variadic ? kVariadic : operands, infer_elementwise, evaluate_elementwise});
  }
  return ops;
}

}  // namespace tandem
