// Activations in terms of the DLA's own: Relu, a Clip from 0, Sigmoid and Tanh, with scales and element-wise layers.

#include <cmath>
#include <numbers>

#include "dla/rewrites/families.h"
#include "graph/ops/elementwise.h"

namespace tandem::dla {
namespace {

ScalarFunction function_of(const Patch& p) {
  const std::optional<ScalarFunction> function = scalar_function_of(p.call);
  if (!function) refuse("its bounds are computed");
  return *function;
}

std::string clip_from_zero(Patch& p, const std::string& x, float high) {
  return p.op("Clip", {x, p.number(x, 0), p.number(x, high)});
}

Results hard_sigmoid(Patch& p) {
  const ScalarFunction line = function_of(p);
  return {clip_from_zero(p, p.affine(p.x, line.alpha, line.beta), 1)};
}

Results hard_swish(Patch& p) { return {p.op("Mul", {p.x, clip_from_zero(p, p.affine(p.x, 1.0F / 6, 0.5F), 1)})}; }

Results silu(Patch& p) { return {p.op("Mul", {p.x, p.op("Sigmoid", {p.affine(p.x, function_of(p).alpha, 0)})})}; }

/// Exporters write the largest float for a bound that is not there.
bool is_bound(float bound) { return std::abs(bound) < std::numeric_limits<float>::max(); }

Results shifted_clip(Patch& p) {
  // A shift by more would wipe out small values in FP16.
  constexpr float kLargestShift = 128;
  const auto [op, low, high] = function_of(p);
  const float shift = is_bound(low) ? low : high;
  if (!is_bound(shift)) return {p.x};
  if (std::abs(shift) > kLargestShift || low >= high) return {};
  if (!is_bound(high)) return {p.affine(p.op("Relu", {p.affine(p.x, 1, -low)}), 1, low)};
  if (!is_bound(low)) return {p.affine(p.op("Relu", {p.affine(p.x, -1, high)}), -1, high)};

  // A power of two brings the ceiling into the DLA's range without rounding.
  const float span = high - low;
  const float scale = span >= 1 && span <= 127 ? 1 : std::ldexp(1.0F, (span < 1 ? 0 : 5) - std::ilogb(span));
  return {p.affine(clip_from_zero(p, p.affine(p.x, scale, -low * scale), span * scale), 1 / scale, low)};
}

Results clip_by_extremes(Patch& p) {
  const auto [op, low, high] = function_of(p);
  const std::string raised = is_bound(low) ? p.op("Max", {p.x, p.number(p.x, low)}) : p.x;
  return {is_bound(high) ? p.op("Min", {raised, p.number(p.x, high)}) : raised};
}

/// slope * x + (1 - slope) * Relu(x).
Results leaky_by_sum(Patch& p) {
  if (p.call.is_variable(1)) return {};
  const std::string slope = p.node.is("PRelu") ? p.node.inputs[1] : p.number(p.x, function_of(p).alpha);
  const std::string rest = p.op("Sub", {p.number(p.x, 1), slope});
  return {p.sum({p.op("Mul", {p.x, slope}), p.op("Mul", {p.op("Relu", {p.x}), rest})})};
}

Results leaky_by_maximum(Patch& p) {
  if (!p.node.is("LeakyRelu")) return {};
  const float slope = function_of(p).alpha;
  return {p.op(slope <= 1 ? "Max" : "Min", {p.x, p.affine(p.x, slope, 0)})};
}

Results absolute(Patch& p) { return {p.op("Max", {p.x, p.affine(p.x, -1, 0)})}; }

Results gelu(Patch& p) {
  constexpr float kHalfRoot = std::numbers::sqrt2_v<float> / 2;
  constexpr float kSlope = std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  const std::string step =
      function_of(p).op == ScalarOp::Gelu
          ? p.op("Erf", {p.affine(p.x, kHalfRoot, 0)})
          : p.op("Tanh", {p.op("Mul", {p.x, p.affine(p.op("Mul", {p.x, p.x}), 0.044715F * kSlope, kSlope)})});
  return {p.op("Mul", {p.x, p.affine(step, 0.5F, 0.5F)})};
}

Results mish(Patch& p) { return {p.op("Mul", {p.x, p.op("Tanh", {p.op("Softplus", {p.x})})})}; }

Results scaled_elu(Patch& p) {
  const auto [op, alpha, gamma] = function_of(p);
  if (op == ScalarOp::Selu) return {p.affine(p.op("Elu", {p.x}, {{"alpha", alpha}}), gamma, 0)};
  if (alpha <= 0) return {};
  return {p.affine(p.op("Elu", {p.affine(p.x, 1 / alpha, 0)}), alpha, 0)};
}

}  // namespace

std::vector<Rewrite> activation_rewrites() {
  std::vector<Rewrite> rewrites{
      {"hard-sigmoid", "A HardSigmoid becomes a scale and a Clip from 0 to 1.", {"HardSigmoid"}, {}, {hard_sigmoid}},
      {"hard-swish", "A HardSwish becomes a scale, a Clip from 0 to 1 and a Mul.", {"HardSwish"}, {}, {hard_swish}},
      {"silu", "A Swish becomes a Sigmoid and a Mul.", {"Swish"}, {}, {silu}},
      {"clip",
       "A Clip is shifted to start at 0, or becomes a Relu, or a Max and a Min.",
       {"Clip"},
       {},
       {shifted_clip, clip_by_extremes}},
      {"leaky-relu",
       "A LeakyRelu or PRelu becomes scales and a Relu or a Max.",
       {"LeakyRelu", "PRelu"},
       {},
       {leaky_by_sum, leaky_by_maximum}},
      {"abs", "An Abs becomes the Max of a tensor and its negative.", {"Abs"}, {}, {absolute}},
      {"gelu", "A Gelu is written out with Erf or Tanh, as it is defined.", {"Gelu"}, {}, {gelu}},
      {"mish", "A Mish is written out with Softplus and Tanh.", {"Mish"}, {}, {mish}},
      {"scaled-elu", "A Celu or Selu becomes an Elu and scales.", {"Celu", "Selu"}, {}, {scaled_elu}},
  };
  for (Rewrite& rewrite : rewrites) rewrite.domain = Domain::Reals;
  return rewrites;
}

}  // namespace tandem::dla
