#include "quant/sharing.h"

#include <algorithm>
#include <unordered_set>

#include "graph/disjoint_sets.h"
#include "graph/ops/reshaping.h"

namespace tandem::quant {
namespace {

bool only_moves(const Node& node) {
  return only_reshapes(node) || node.is_any_of({"Gather", "Pad", "Slice", "Split", "Transpose"}) ||
         (node.is("Resize") && node.get_string("mode", "nearest") == "nearest");
}

/// `rounded` has the tensors so far that hold only steps of INT8.
std::vector<std::string> tied_by(const Node& node, Sharing sharing, std::unordered_set<std::string>& rounded) {
  const bool is_on_dla = node.device == Device::Dla;
  const bool moves_steps = node.has_input(0) && only_moves(node) && (is_on_dla || rounded.contains(node.inputs[0]));
  if (is_on_dla || moves_steps) rounded.insert(node.outputs.begin(), node.outputs.end());

  if (is_on_dla && sharing >= Sharing::WithOperands && node.is_any_of({"Add", "Max", "Min", "Sub", "Sum"}))
    return node.inputs;
  const bool pools_or_joins =
      node.is_any_of({"AveragePool", "Concat", "GlobalAveragePool", "GlobalMaxPool", "MaxPool"});
  const bool ties_both_sides = (is_on_dla && pools_or_joins) || (moves_steps && sharing == Sharing::WithMoves);
  if (!ties_both_sides) return {};
  std::vector<std::string> names = node.inputs;
  names.insert(names.end(), node.outputs.begin(), node.outputs.end());
  return names;
}

}  // namespace

std::vector<std::vector<std::string>> tied_tensors(const Graph& graph, Sharing sharing) {
  std::vector<std::string> names;
  std::unordered_map<std::string, size_t> numbers;
  std::unordered_set<std::string> rounded;
  DisjointSets groups(graph.values.size());
  for (const Node& node : graph.nodes) {
    std::vector<std::string> tied = tied_by(node, sharing, rounded);
    std::erase_if(tied, [&](const std::string& name) { return !graph.is_activation(name); });
    for (const std::string& name : tied) {
      if (numbers.try_emplace(name, names.size()).second) names.push_back(name);
      groups.join(numbers[name], numbers[tied.front()]);
    }
  }

  std::vector<std::vector<std::string>> sets;
  for (const std::vector<size_t>& members : groups.sets()) {
    if (members.front() >= names.size()) break;
    std::vector<std::string>& set = sets.emplace_back();
    for (const size_t number : members) set.push_back(names[number]);
  }
  return sets;
}

std::vector<std::string> share_scales(Graph& graph, Sharing sharing) {
  std::vector<std::string> raised;
  for (std::vector<std::string>& set : tied_tensors(graph, sharing)) {
    // The others' scales say nothing of one that has none, such as the input of an average.
    std::erase_if(set, [&](const std::string& name) { return !graph.scales.contains(name); });
    float largest = 0;
    for (const std::string& name : set) largest = std::max(largest, graph.scales[name]);
    for (const std::string& name : set) {
      if (std::exchange(graph.scales[name], largest) != largest) raised.push_back(name);
    }
  }
  return raised;
}

}  // namespace tandem::quant
