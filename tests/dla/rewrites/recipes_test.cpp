// Every recipe, wherever it applies, against the reference evaluator: whether or not a target would have picked it.

#include <gtest/gtest.h>

#include <algorithm>

#include "dla/rewrites/rewrite.h"
#include "dla/rewrites/specimens.h"
#include "graph/evaluator.h"
#include "support/graph_builder.h"
#include "support/random_graph.h"
#include "support/trials.h"

namespace tandem::testing {
namespace {

using dla::Rewrite;

/// The graph with its last node replaced. Empty if the recipe declines.
std::optional<Graph> patched(const Graph& graph, const Rewrite& rewrite, const dla::Recipe& recipe) {
  const Uses uses(graph);
  const std::vector<bool> refused(graph.nodes.size(), true);
  dla::Patch patch({graph, uses, refused, graph.nodes.size() - 1}, {10, 3}, rewrite.id);
  const dla::Results results = dla::results_of(recipe, patch);
  if (results.empty()) return std::nullopt;

  Graph whole = graph;
  whole.nodes.pop_back();
  const Graph fragment = std::move(patch).finish(results);
  whole.values.insert(fragment.values.begin(), fragment.values.end());
  whole.nodes.insert(whole.nodes.end(), fragment.nodes.begin(), fragment.nodes.end());
  whole.outputs = results;
  return whole;
}

class Recipes : public ::testing::TestWithParam<std::string_view> {};

TEST_P(Recipes, KeepTheFunction) {
  constexpr unsigned kSeeds = 2400;
  constexpr int kEnough = 40;
  constexpr int kLeast = 3;
  const Rewrite& rewrite = *std::ranges::find(dla::all_rewrites(), GetParam(), &Rewrite::id);
  std::vector<int> uses(rewrite.recipes.size());
  // Which specimen a seed gives depends on the compiler's order of arguments, so a rare kind may take more of them.
  const auto wanted_at = [](unsigned seed) { return seed < trials(kSeeds) ? kEnough : kLeast; };
  for (unsigned seed = 0; seed < 4 * kSeeds && std::ranges::min(uses) < wanted_at(seed); ++seed) {
    Graph graph = specimen(seed);
    if (!rewrite.is_for(graph, graph.nodes.back())) continue;
    for (Node& node : graph.nodes) node.rewrite = "an earlier one";
    for (size_t index = 0; index < uses.size(); ++index) {
      const std::optional<Graph> result = patched(graph, rewrite, rewrite.recipes[index]);
      if (!result) continue;
      ++uses[index];
      const std::vector<Tensor> inputs = random_inputs(graph);
      // An approximation's bound is absolute, which the floor of 1 under the magnitude leaves it.
      ASSERT_LE(relative_error(evaluate(*result, inputs), evaluate(graph, inputs), 1), std::max(rewrite.error, 2e-5))
          << "seed " << seed << ", recipe " << index << '\n'
          << listing(graph) << "became\n"
          << listing(*result);
    }
  }
  for (size_t index = 0; index < uses.size(); ++index)
    EXPECT_GE(uses[index], kLeast) << "recipe " << index << " is barely tested";
}

std::vector<std::string_view> ids_with_recipes() {
  std::vector<std::string_view> ids;
  for (const Rewrite& rewrite : dla::all_rewrites()) {
    if (!rewrite.recipes.empty()) ids.push_back(rewrite.id);
  }
  return ids;
}

INSTANTIATE_TEST_SUITE_P(Rewrite, Recipes, ::testing::ValuesIn(ids_with_recipes()), [](const auto& entry) {
  std::string name(entry.param);
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace tandem::testing
