#include "dla/fitting/precedents.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tandem::dla {

std::optional<Precedents::Choice>& Precedents::of(const Graph& graph, const Node& node,
                                                  std::span<const std::string> rules,
                                                  std::span<const Rewrite* const> in_use) {
  std::string key = fmt::format("{} {} {}", node.op, graph.opsets.at(""), rules);
  for (const Rewrite* rewrite : in_use) key += rewrite->id;
  for (const std::string& name : node.inputs) {
    key += ';';
    if (name.empty()) continue;
    const Value& value = graph.value(name);
    key += fmt::format("{}{}{}", to_string(value.type), *value.shape, value.constant.has_value());
    // Anything larger is weights, which no choice depends on.
    if (value.constant && (!is_floating(value.type) || value.constant->size() <= 4))
      key += fmt::to_string(value.constant->to_floats());
  }

  auto& alike = entries_[key];
  const auto found = std::ranges::find_if(alike, [&](const auto& entry) { return entry.first == node.attributes; });
  return (found == alike.end() ? alike.emplace_back(node.attributes, std::nullopt) : *found).second;
}

}  // namespace tandem::dla
