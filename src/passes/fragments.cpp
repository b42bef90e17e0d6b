#include "passes/fragments.h"

#include <algorithm>

#include "graph/disjoint_sets.h"
#include "passes/rewriter.h"

namespace tandem {
namespace {

bool is_same_constant(const Tensor* a, const Tensor* b) {
  return a != nullptr && b != nullptr && a->bytes().data() == b->bytes().data() && a->shape() == b->shape();
}

}  // namespace

Graph extract_fragment(const Graph& graph, const Uses& uses, std::span<const size_t> members) {
  Graph fragment{.opsets = graph.opsets};
  const auto is_outside = [&](size_t reader) { return !std::ranges::binary_search(members, reader); };
  for (const size_t index : members) {
    const Node& node = fragment.nodes.emplace_back(graph.nodes[index]);
    for (const std::string& name : node.reads()) {
      if (fragment.values.emplace(name, graph.value(name)).second && graph.constant(name) == nullptr) {
        fragment.inputs.push_back(name);
      }
    }
    for (const std::string& name : node.outputs) {
      if (name.empty()) continue;
      fragment.values.emplace(name, graph.value(name));
      if (uses.is_output(name) || std::ranges::any_of(uses.consumers(name), is_outside)) {
        fragment.outputs.push_back(name);
      }
    }
  }
  return fragment;
}

std::vector<Node> splice_fragment(Graph& host, Graph fragment, std::span<const std::string> results) {
  std::unordered_map<std::string, std::string> names;
  const Uses uses(fragment);
  std::vector<size_t> copied;  // The outputs that no node writes for them alone.
  for (size_t index = 0; index < fragment.outputs.size(); ++index) {
    const std::string& output = fragment.outputs[index];
    if (!uses.producer(output) || !names.emplace(output, results[index]).second) copied.push_back(index);
  }

  const auto adopt = [&](const std::string& name) {
    if (name.empty() || names.contains(name)) return;
    const Tensor* constant = fragment.constant(name);
    const bool is_hosts = constant ? is_same_constant(constant, host.constant(name)) : !uses.producer(name);
    names[name] = is_hosts ? name : host.add_value(name, fragment.value(name));
  };
  for (Node& node : fragment.nodes) {
    std::ranges::for_each(node.inputs, adopt);
    std::ranges::for_each(node.outputs, adopt);
    rename_values(node, names);
  }
  for (const size_t index : copied) {
    adopt(fragment.outputs[index]);
    fragment.nodes.push_back({.name = results[index],
                              .op = "Identity",
                              .inputs = {names[fragment.outputs[index]]},
                              .outputs = {results[index]},
                              .rewrite = "identity"});
  }
  return std::move(fragment.nodes);
}

std::vector<std::vector<size_t>> connected_groups(const Graph& graph, const std::vector<bool>& chosen,
                                                  const std::function<bool(const std::string&)>& links) {
  DisjointSets linked(graph.nodes.size());
  std::unordered_map<std::string_view, size_t> first_users;
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    if (!chosen[index]) continue;
    const Node& node = graph.nodes[index];
    for (const std::vector<std::string>* names : {&node.inputs, &node.captures, &node.outputs}) {
      for (const std::string& name : *names) {
        if (name.empty() || graph.constant(name) || !links(name)) continue;
        linked.join(index, first_users.try_emplace(name, index).first->second);
      }
    }
  }

  std::vector<std::vector<size_t>> groups = linked.sets();
  std::erase_if(groups, [&](const std::vector<size_t>& group) { return !chosen[group.front()]; });
  return groups;
}

std::vector<bool> spread(const Graph& graph, const Uses& uses, std::vector<bool> marked, Direction direction) {
  const bool is_downstream = direction == Direction::Downstream;
  for (size_t step = 0; step < marked.size(); ++step) {
    const size_t reader = is_downstream ? step : marked.size() - 1 - step;
    for (const std::string& name : graph.nodes[reader].reads()) {
      const std::optional<size_t> producer = uses.producer(name);
      if (producer && marked[is_downstream ? *producer : reader]) marked[is_downstream ? reader : *producer] = true;
    }
  }
  return marked;
}

}  // namespace tandem
