// Arithmetic in terms of the DLA's Scale layer, and of Add and Mul on operands of one shape.

#include <algorithm>
#include <cmath>

#include "dla/rewrites/families.h"
#include "passes/passes.h"

namespace tandem::dla {
namespace {

bool is_finite(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

Results as_scale(Patch& p) {
  if (p.node.is("Neg")) return {p.affine(p.x, -1, 0)};
  const std::string& tensor = p.node.inputs[p.call.is_constant(0) ? 1 : 0];
  if (p.shape(tensor) != p.result_shape()) return {};
  const std::optional<ChannelAffine> affine = channel_affine(p.graph, p.node, tensor);
  if (!affine || !is_finite(affine->scale) || !is_finite(affine->shift)) return {};
  return {p.affine(tensor, *affine)};
}

Results by_reciprocal(Patch& p) {
  if (!p.call.is_constant(1)) return {};
  const std::string reciprocal = p.op("Reciprocal", {p.node.inputs[1]});
  if (!is_finite(p.value(reciprocal).constant->to_floats())) return {};
  return {p.op("Mul", {p.x, reciprocal})};
}

Results by_negative(Patch& p) { return {p.sum({p.x, p.op("Neg", {p.node.inputs[1]})})}; }

Results by_repeated_product(Patch& p) {
  if (!p.call.is_constant(1) || p.call.tensor(1).size() != 1 || p.call.shape(0) != p.result_shape()) return {};
  const double exponent = p.call.scalar(1);
  if (exponent == 1) return {p.x};
  const std::string square = p.op("Mul", {p.x, p.x});
  if (exponent == 2) return {square};
  if (exponent == 3 || exponent == 4) return {p.op("Mul", {square, exponent == 3 ? p.x : square})};
  return {};
}

enum class Reach : uint8_t { Constants, Everything };

/// Gives the operands the result's shape. A constant gets a copy of its own, as a Scale needs, and can leave out the
/// batch.
template <Reach kReach>
Results enlarged(Patch& p) {
  std::vector<std::string> operands = p.node.inputs;
  for (std::string& operand : operands) {
    Shape shape = p.result_shape();
    if (const std::optional<Tensor>& constant = p.value(operand).constant) {
      if (kReach == Reach::Constants) shape[0] = 1;
      shape = broadcast(shape, constant->shape());
      if (element_count(shape) > limits::kRewrittenWeights) return {};
      operand = p.op("Expand", {operand, p.list(shape)});
    } else if (kReach == Reach::Everything) {
      operand = p.expand(operand, shape);
    }
  }
  return {p.op(p.node.op, operands)};
}

}  // namespace

std::vector<Rewrite> arithmetic_rewrites() {
  return {
      {"constant-as-scale",
       "A Neg, or arithmetic with one constant for each channel, becomes a BatchNormalization.",
       {"Add", "Div", "Mul", "Neg", "Sub"},
       {},
       {as_scale}},
      {"multiply-by-reciprocal", "A division by a constant becomes a Mul.", {"Div"}, {}, {by_reciprocal}},
      {"add-the-negative", "A Sub becomes an Add.", {"Sub"}, {}, {by_negative}},
      {"power-as-products", "A power from 1 to 4 becomes Muls.", {"Pow"}, {}, {by_repeated_product}, Domain::Reals},
      {"enlarge-operands",
       "An operand whose broadcast is refused gets the result's shape, as the gate of a squeeze-and-excite block does.",
       {"Add", "Max", "Min", "Mul", "Sub", "Sum"},
       {"elementwise-broadcast", "elementwise-same-shape", "scale-from-constant", "scale-mode"},
       {enlarged<Reach::Constants>, enlarged<Reach::Everything>}},
  };
}

}  // namespace tandem::dla
