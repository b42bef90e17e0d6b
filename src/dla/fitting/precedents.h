#pragma once

#include <list>
#include <span>

#include "dla/rewrites/rewrite.h"

namespace tandem::dla {

/// Remembers which recipe won for a node. Networks repeat their blocks, and a round visits each node several times, so
/// most searches have been made before.
class Precedents {
 public:
  struct Choice {
    const Rewrite* rewrite = nullptr;  ///< Null if none helped.
    const Recipe* recipe = nullptr;
  };

  /// The entry for nodes like this one: with its attributes, shapes, parameters and broken rules, in the same place of
  /// a search. It is empty until the caller fills it.
  std::optional<Choice>& of(const Graph& graph, const Node& node, std::span<const std::string> rules,
                            std::span<const Rewrite* const> in_use);

 private:
  std::unordered_map<std::string, std::list<std::pair<Attributes, std::optional<Choice>>>> entries_;
};

}  // namespace tandem::dla
