// The functions of graph/ops/scalar.h that vision models spend time in, on vectors.

#include "backends/cpu/simd/functions.h"
#include "backends/cpu/simd/loops.h"

namespace tandem::cpu::TANDEM_INSTRUCTIONS {
namespace {

template <ScalarOp op>
TANDEM_INLINE Vector unary(Vector x, float alpha, float beta) {
  using enum ScalarOp;
  constexpr float kTanhScale = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  switch (op) {
    case Abs: return abs(x);
    case Neg: return -x;
    case Relu: return x < 0 ? 0 : x;
    case Clip: return clamp(x, splat(alpha), splat(beta));
    case LeakyRelu: return x < 0 ? alpha * x : x;
    case Elu: return x < 0 ? alpha * expm1(x) : x;
    case Selu: return beta * (x < 0 ? alpha * expm1(x) : x);
    case Sigmoid: return gated(splat(1), x);
    case HardSigmoid: return clamp(alpha * x + beta, splat(0), splat(1));
    case HardSwish: return x * clamp(x * (1.0F / 6) + 0.5F, splat(0), splat(1));
    case Silu: return gated(x, alpha * x);
    case Mish: return mish(x);
    case Gelu: return gelu(x);
    case GeluTanh: return gated(x, kTanhScale * (x + 0.044715F * x * x * x));
    case Softplus: return softplus(x);
    case Tanh: return tanh(x);
    case Exp: return exp(x);
    case Log: return log(x);
    case Sqrt: return sqrt(x);
    case Reciprocal: return 1 / x;
    case Erf: return erf(x);
    default: return x;
  }
}

template <ScalarOp op>
TANDEM_INLINE Vector combine(Vector a, Vector b, Vector c) {
  using enum ScalarOp;
  switch (op) {
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return a * b;
    case Div: return a / b;
    case Max: return max(a, b);
    case Min: return min(a, b);
    case PRelu: return a < 0 ? a * b : a;
    case Where: return a != 0 ? b : c;
    default: return a * b + c;
  }
}

template <ScalarOp op>
[[gnu::flatten]] void map(ScalarFunction function, const std::array<Floats, 3>& inputs, const Floats& output,
                          Extent extent) {
  constexpr int kOperands = operand_count(op);
  // Copies, which no store can alias.
  const std::array<Floats, 3> from = inputs;
  const Floats to = output;
  for (int64_t plane = 0; plane < extent.planes; ++plane) {
    for (int64_t row = 0; row < extent.rows; ++row) {
      for_each_vector(extent.columns, [&](int64_t at, auto lanes) {
        std::array<Vector, 3> x{};
        unrolled<kOperands>([&](auto i) {
          const float* start = from[i].at(plane, row);
          x[i] = from[i].column == 0 ? splat(*start) : lanes.load(start + at);
        });
        lanes.store(to.at(plane, row) + at,
                    kOperands == 1 ? unary<op>(x[0], function.alpha, function.beta) : combine<op>(x[0], x[1], x[2]));
      });
    }
  }
}

template <ScalarOp... ops>
Map pick_among(ScalarOp op) {
  Map picked = nullptr;
  ((picked = op == ops ? map<ops> : picked), ...);
  return picked;
}

}  // namespace

Map map_for(ScalarOp op) {
  using enum ScalarOp;
  return pick_among<Abs, Neg, Relu, Clip, LeakyRelu, Elu, Selu, Sigmoid, HardSigmoid, HardSwish, Silu, Mish, Gelu,
                    GeluTanh, Softplus, Tanh, Exp, Log, Sqrt, Reciprocal, Erf, Add, Sub, Mul, Div, Max, Min, PRelu,
                    Where, MulAdd>(op);
}

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
