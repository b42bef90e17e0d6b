#include "quant/carrying.h"

#include <algorithm>

#include "graph/ops/reshaping.h"

namespace tandem::quant {
namespace {

bool only_reorders(const Node& node) { return only_reshapes(node) || node.is("Transpose"); }

}  // namespace

void carry_scales(const Graph& original, Graph& rewritten) {
  std::unordered_map<std::string_view, const Node*> by_name;
  for (const Node& node : original.nodes) by_name[node.name] = &node;
  rewritten.scales.clear();
  for (const auto& [name, scale] : original.scales) {
    if (rewritten.is_activation(name)) rewritten.scales.emplace(name, scale);
  }

  const Uses uses(rewritten);
  for (const Node& node : rewritten.nodes) {
    if (node.origins.empty() || node.outputs.size() != 1 || !rewritten.is_activation(node.outputs[0])) continue;
    const auto place = [&](const Origin& origin) { return by_name.at(origin.name); };
    const Origin& last = *std::ranges::max_element(node.origins, {}, place);
    const Node& source = *place(last);
    const auto take_scale_of = [&](const std::string& name) {
      if (original.scales.contains(name)) rewritten.scales.emplace(node.outputs[0], original.scales.at(name));
    };
    // Of the nodes that stand for one of the user's, the one whose result only others read has that one's result.
    const auto carries_on = [&](size_t reader) {
      const Node& next = rewritten.nodes[reader];
      return std::ranges::count(next.origins, last) > 0 && !only_reorders(next);
    };
    if (only_reorders(node) || source.outputs.size() != 1) continue;
    if (std::ranges::none_of(uses.consumers(node.outputs[0]), carries_on)) take_scale_of(source.outputs[0]);
    // On the way to these there are only shares of the input.
    if (source.is_any_of({"Pad", "Resize"})) take_scale_of(source.inputs[0]);
  }
}

}  // namespace tandem::quant
