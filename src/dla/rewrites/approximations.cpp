// Functions that the DLA can only come close to. Each is a polynomial in a Sigmoid or a Tanh, or the reverse, so its
// error is bounded for every input. The coefficients are minimax fits.

#include <ranges>

#include "dla/rewrites/families.h"

namespace tandem::dla {
namespace {

/// c0 * t + c1 * t^2 + ..., by Horner's rule.
std::string polynomial(Patch& p, const std::string& t, const std::vector<float>& coefficients) {
  std::string sum = p.affine(t, coefficients.back(), coefficients[coefficients.size() - 2]);
  for (const float coefficient : coefficients | std::views::reverse | std::views::drop(2)) {
    sum = p.affine(p.op("Mul", {sum, t}), 1, coefficient);
  }
  return p.op("Mul", {sum, t});
}

Results erf(Patch& p) {
  return {p.op("Tanh", {p.op("Mul", {p.x, p.affine(p.op("Mul", {p.x, p.x}), 0.09985F, 1.1296F)})})};
}

/// Relu(x) - log(1 - s), where s = Sigmoid(-|x|) is at most 1/2.
Results softplus(Patch& p) {
  const std::string s = p.op("Sigmoid", {p.op("Min", {p.x, p.affine(p.x, -1, 0)})});
  return {p.sum({p.op("Relu", {p.x}), polynomial(p, s, {0.99618433F, 0.56634895F, -0.01126908F, 0.87695171F})})};
}

/// Below zero, exp(x) - 1 = -2t / (1 + t), where t = Tanh(-x / 2) is at most 1.
Results elu(Patch& p) {
  const float alpha = p.node.get_float("alpha", 1);
  const std::string t = p.op("Tanh", {p.op("Relu", {p.affine(p.x, -0.5F, 0)})});
  std::vector coefficients{-1.98114391F, 1.78097367F, -1.13852127F, 0.33920114F};
  for (float& coefficient : coefficients) coefficient *= alpha;
  return {p.sum({p.op("Relu", {p.x}), polynomial(p, t, coefficients)})};
}

}  // namespace

std::vector<Rewrite> approximation_rewrites() {
  return {
      {.id = "approximate-erf",
       .summary = "An Erf, as in GELU, becomes the Tanh of a cubic.",
       .ops = {"Erf"},
       .recipes = {erf},
       .error = 3e-4},
      {.id = "approximate-softplus",
       .summary = "A Softplus, as in Mish, becomes a Relu and a polynomial in a Sigmoid.",
       .ops = {"Softplus"},
       .recipes = {softplus},
       .error = 7e-5},
      {.id = "approximate-elu",
       .summary = "An Elu becomes a Relu and a polynomial in a Tanh. The error grows with its alpha.",
       .ops = {"Elu"},
       .recipes = {elu},
       .error = 6e-4},
  };
}

}  // namespace tandem::dla
