// Unary functions, comparisons, and the casts that follow those.

#include <fmt/ranges.h>

#include "dla/rules/families.h"
#include "dla/rules/limits.h"
#include "dla/rules/sources.h"

namespace tandem::dla {
namespace {

// NVIDIA's table of operators has Atanh where a summary of the guide has Atan, and refers to the guide for it.
constexpr auto kTrigonometric = std::to_array<std::string_view>({"Sin", "Cos", "Atan"});
constexpr Version kMoreFunctions{8, 6, 12};

Violation unary_exists(const Layer& layer, const Build& /*build*/) {
  if (layer.op == "Abs" || is_one_of(layer.op, kTrigonometric)) return {};
  return fmt::format("the function is {}, and the DLA has only Abs, {}", layer.op, fmt::join(kTrigonometric, ", "));
}

Violation build_is_int8(const Layer& layer, const Build& build) {
  if (build.precision == Precision::Int8) return {};
  return fmt::format("the build is in FP16, and the DLA has {} only in INT8", layer.op);
}

Violation trigonometry_is_int8(const Layer& layer, const Build& build) {
  return is_one_of(layer.op, kTrigonometric) ? build_is_int8(layer, build) : Violation();
}

bool casts_to_reals(const Layer& layer) {
  const DataType type = layer.outputs.front().type;
  return layer.kind == LayerKind::Cast && (is_floating(type) || type == DataType::Int8);
}

Violation result_is_cast(const Layer& layer, const Build& build) {
  const auto casts = [&](size_t consumer) { return casts_to_reals(build.network.layers[consumer]); };
  if (!layer.consumers.empty() && std::ranges::all_of(layer.consumers, casts)) return {};
  return fmt::format("'{}' is used as booleans, and the DLA needs a Cast to floats or int8 at once",
                     layer.outputs.front().name);
}

/// Layers are judged in running order, so the comparison has its reasons by now.
Violation ends_comparison(const Layer& layer, const Build& build) {
  if (layer.producers.size() == 1) {
    const Layer& producer = build.network.layers[layer.producers.front()];
    if (producer.kind == LayerKind::Comparison && producer.reasons.empty()) return {};
  }
  return fmt::format("it casts {} to {}, and the DLA casts only the result of a comparison that it made",
                     to_string(layer.inputs.front().type), to_string(layer.outputs.front().type));
}

}  // namespace

std::vector<Rule> function_rules() {
  using enum LayerKind;
  constexpr std::string_view kMoveOut = "Move it out of the model.";
  constexpr std::string_view kInt8 = "Build in INT8, or move it out of the model.";
  return {
      {.id = "unary-function",
       .kinds = {Unary},
       .requirement = fmt::format("The function is one of Abs, {}.", fmt::join(kTrigonometric, ", ")),
       .remedy = "Move it out of the model. A Neg is a Mul by -1, and the Erf of a GELU is nearly a Tanh.",
       .sources = {sources::kOperators, sources::kUsersSummary},
       .check = unary_exists},
      arrival_rule({.id = "unary-abs",
                    .kind = Unary,
                    .ops = {"Abs"},
                    .first = {8, 4},
                    .remedy = "Upgrade JetPack, or take the Max of the tensor and its negative.",
                    .sources = {sources::kHeader82, sources::kHeader84}}),
      arrival_rule({.id = "unary-trigonometry",
                    .kind = Unary,
                    .ops = {kTrigonometric.begin(), kTrigonometric.end()},
                    .first = kMoreFunctions,
                    .remedy = kMoveOut,
                    .sources = {sources::kOperators}}),
      {.id = "unary-int8",
       .kinds = {Unary},
       .requirement = fmt::format("For {} the build is in INT8.", fmt::join(kTrigonometric, ", ")),
       .remedy = kInt8,
       .scope = {.since = kMoreFunctions},
       .sources = {sources::kUsersSummary},
       .confidence = Confidence::Inferred,
       .check = trigonometry_is_int8},
      arrival_rule({.id = "comparison-equal",
                    .kind = Comparison,
                    .ops = {"Equal"},
                    .first = {8, 5},
                    .remedy = kMoveOut,
                    .sources = {sources::kOlderGuide, sources::kOperators},
                    .confidence = Confidence::Inferred}),
      arrival_rule({.id = "comparison-order",
                    .kind = Comparison,
                    .ops = {"Greater", "Less"},
                    .first = kMoreFunctions,
                    .remedy = kMoveOut,
                    .sources = {sources::kOperators}}),
      {.id = "comparison-int8",
       .kinds = {Comparison},
       .requirement = "The build is in INT8.",
       .remedy = kInt8,
       .sources = {sources::kGuide},
       .check = build_is_int8},
      {.id = "comparison-cast",
       .kinds = {Comparison},
       .requirement = "Only Casts to floats or int8 read the result.",
       .remedy = "Cast the result to floats, and select by multiplying with it.",
       .sources = {sources::kGuide},
       .check = result_is_cast},
      {.id = "cast",
       .kinds = {Cast},
       .requirement = "A Cast reads a comparison that runs on the DLA.",
       .remedy = "Feed the model floats, and leave the precision to TensorRT. Behind a comparison, mend that.",
       .sources = {sources::kGuide, sources::kYoloV4Log},
       .confidence = Confidence::Inferred,
       .check = ends_comparison},
  };
}

}  // namespace tandem::dla
