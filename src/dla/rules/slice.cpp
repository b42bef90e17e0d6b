#include <fmt/ranges.h>

#include "dla/rules/families.h"
#include "dla/rules/limits.h"
#include "dla/rules/sources.h"

namespace tandem::dla {
namespace {

Violation bounds_are_constant(const Layer& layer, const Build& /*build*/) {
  if (layer.inputs.size() == 1) return {};
  return fmt::format("'{}' is computed at run time, and the DLA needs constant bounds", layer.inputs[1].name);
}

Violation steps_by_one(const Layer& layer, const Build& /*build*/) {
  if (Range{1, 1}.contains_all(layer.steps)) return {};
  return fmt::format("the steps are {}, and the DLA takes 1", fmt::join(layer.steps, ", "));
}

Violation leaves_batch_whole(const Layer& layer, const Build& /*build*/) {
  if (layer.inputs.front().rank() != kNativeRank || layer.axes.empty() || layer.axes.front() != 0) return {};
  return fmt::format("it cuts the first axis of {}, and the DLA leaves the batch alone",
                     describe(layer.inputs.front()));
}

}  // namespace

std::vector<Rule> slice_rules() {
  constexpr LayerKind kKind = LayerKind::Slice;
  constexpr Version kFirst{8, 4};
  const std::vector<Source> headers = {sources::kHeader84, sources::kHeader103};
  return {
      arrival_rule({.id = "slice-release",
                    .kind = kKind,
                    .ops = {"Slice", "Split"},
                    .first = kFirst,
                    .remedy = "Upgrade JetPack, or pick the channels with a 1x1 convolution.",
                    .sources = {sources::kHeader82, sources::kHeader84, sources::kLeakyYoloLog}}),
      {.id = "slice-bounds",
       .kinds = {kKind},
       .requirement = "The bounds are known when the engine is built.",
       .remedy = "Use fixed bounds.",
       .scope = {.since = kFirst},
       .sources = headers,
       .check = bounds_are_constant},
      {.id = "slice-step",
       .kinds = {kKind},
       .requirement = "Every step is 1.",
       .remedy = "Pick the elements with a strided convolution.",
       .scope = {.since = kFirst},
       .sources = headers,
       .check = steps_by_one},
      {.id = "slice-batch",
       .kinds = {kKind},
       .requirement = "The first axis is kept whole.",
       .remedy = "Give the parts to the model as separate inputs.",
       .scope = {.since = kFirst},
       .sources = headers,
       .check = leaves_batch_whole},
  };
}

}  // namespace tandem::dla
