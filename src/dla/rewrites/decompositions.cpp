// Ops that are newer than a parser, written out in older ones.

#include "dla/rewrites/families.h"
#include "graph/ops/normalization.h"

namespace tandem::dla {
namespace {

Shape as_list(const std::vector<size_t>& axes) { return {axes.begin(), axes.end()}; }

Results standardization(Patch& p) {
  const auto [grouped, axes, epsilon] = standardization_of(p.call);
  const auto mean_of = [&](const std::string& x) { return p.op("ReduceMean", {x, p.list(as_list(axes))}); };
  const auto parameter = [&](size_t input) { return p.reshape(p.node.inputs[input], parameter_shape(p.call, input)); };

  const std::string x = p.reshape(p.x, grouped);
  const std::string centred = p.op("Sub", {x, mean_of(x)});
  const std::string variance = mean_of(p.op("Mul", {centred, centred}));
  const std::string deviation = p.op("Sqrt", {p.sum({variance, p.number(x, epsilon)})});
  const std::string scaled = p.op("Mul", {p.op("Div", {centred, deviation}), parameter(1)});
  return {p.reshape(p.call.has(2) ? p.sum({scaled, parameter(2)}) : scaled, p.result_shape())};
}

Results lp_normalization(Patch& p) {
  const std::string norm =
      p.op(p.node.get_int("p", 2) == 1 ? "ReduceL1" : "ReduceL2", {p.x, p.list(as_list({p.call.axis(-1)}))});
  // Where the norm is 0, so is the result.
  const float least = p.call.type(0) == DataType::Float16 ? 0x1p-24F : std::numeric_limits<float>::min();
  return {p.op("Div", {p.x, p.op("Max", {norm, p.number(p.x, least)})})};
}

Results or_equal(Patch& p) {
  const std::string strictly = p.op(p.node.is("LessOrEqual") ? "Less" : "Greater", p.node.inputs);
  return {p.op("Or", {strictly, p.op("Equal", p.node.inputs)})};
}

Results exclusive_or(Patch& p) {
  return {p.op("And", {p.op("Or", p.node.inputs), p.op("Not", {p.op("And", p.node.inputs)})})};
}

Results is_nan(Patch& p) { return {p.op("Not", {p.op("Equal", {p.x, p.x})})}; }

Attributes to_result_type(const Patch& p) { return {{"to", static_cast<int64_t>(p.value(p.node.outputs[0]).type)}}; }

Results sign(Patch& p) {
  const auto holds = [&](const std::string& op) {
    return p.op("Cast", {p.op(op, {p.x, p.number(p.x, 0)})}, to_result_type(p));
  };
  return {p.op("Sub", {holds("Greater"), holds("Less")})};
}

/// Up if the fraction is over a half, or is a half and the floor is odd.
Results round_half_to_even(Patch& p) {
  const std::string half = p.number(p.x, 0.5F);
  const std::string floor = p.op("Floor", {p.x});
  const std::string fraction = p.op("Sub", {p.x, floor});
  const std::string halved = p.op("Mul", {floor, half});
  const std::string is_odd = p.op("Greater", {halved, p.op("Floor", {halved})});
  const std::string rises =
      p.op("Or", {p.op("Greater", {fraction, half}), p.op("And", {p.op("Equal", {fraction, half}), is_odd})});
  return {p.sum({floor, p.op("Cast", {rises}, to_result_type(p))})};
}

Results cast_like(Patch& p) { return {p.op("Cast", {p.x}, to_result_type(p))}; }

Results older_ops(Patch& p) {
  if (p.node.is("CastLike")) return cast_like(p);
  if (p.node.is("IsNaN")) return is_nan(p);
  if (p.node.is("Round")) return round_half_to_even(p);
  if (p.node.is("Sign")) return sign(p);
  return p.node.is("Xor") ? exclusive_or(p) : or_equal(p);
}

}  // namespace

std::vector<Rewrite> decomposition_rewrites() {
  return {
      {"standardization",
       "A layer, group or instance normalization is written out with means and a square root.",
       {"GroupNormalization", "InstanceNormalization", "LayerNormalization"},
       {kAnyParserRule},
       {standardization},
       Domain::Reals},
      {"lp-normalization",
       "An LpNormalization becomes a norm and a Div.",
       {"LpNormalization"},
       {kAnyParserRule},
       {lp_normalization},
       Domain::Reals},
      {"older-ops",
       "CastLike, IsNaN, Round, Sign, Xor and the comparisons that include equality are written in older ops.",
       {"CastLike", "GreaterOrEqual", "IsNaN", "LessOrEqual", "Round", "Sign", "Xor"},
       {kAnyParserRule},
       {older_ops},
       Domain::Anything},
  };
}

}  // namespace tandem::dla
