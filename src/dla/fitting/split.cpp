#include "dla/fitting/split.h"

#include <algorithm>
#include <map>

#include "graph/work.h"
#include "passes/fragments.h"
#include "passes/layout/channels_first.h"

namespace tandem::dla {
namespace {

/// One subgraph is the core by itself if it holds this much of the convolutions' work, and of all the work.
constexpr double kShareOfConvolutions = 0.95;
constexpr double kShareOfAll = 0.5;

struct Work {
  double convolving = 0;
  double all = 0;
};

bool comes_from(const Node& node, const Names& names) {
  return std::ranges::any_of(node.origins, [&](const Origin& origin) { return names.contains(origin.name); });
}

std::vector<bool> nodes_where(const Graph& graph, const std::function<bool(const Node&)>& holds) {
  std::vector<bool> marked;
  std::ranges::transform(graph.nodes, std::back_inserter(marked), holds);
  return marked;
}

/// For each of the user's nodes that is on the DLA, the most times that a path to it has left the DLA.
std::unordered_map<std::string, size_t> stages_of(const Graph& graph, const Survey& surveyed) {
  const Uses uses(graph);
  std::vector<size_t> stages(graph.nodes.size());
  std::unordered_map<std::string, size_t> by_origin;
  const auto is_refused = [&](size_t index) { return surveyed.nodes[index].refusals > 0; };
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    for (const std::string& name : graph.nodes[index].reads()) {
      const std::optional<size_t> producer = uses.producer(name);
      if (producer)
        stages[index] =
            std::max(stages[index], stages[*producer] + (is_refused(index) && !is_refused(*producer) ? 1 : 0));
    }
    if (is_refused(index) || multiply_accumulates(graph, graph.nodes[index]) == 0) continue;
    for (const Origin& origin : graph.nodes[index].origins) by_origin[origin.name] = stages[index];
  }
  return by_origin;
}

/// The nodes of the one stage that does nearly all the work, or else all that do any.
Names core_of(const Graph& source, const std::unordered_map<std::string, size_t>& stages) {
  Work total;
  Names workers;
  std::map<size_t, std::pair<Work, Names>> by_stage;
  for (const Node& node : source.nodes) {
    const double macs = multiply_accumulates(source, node);
    if (macs == 0) continue;
    const auto add = [&](Work& work, Names& names) {
      work.all += macs;
      work.convolving += node.op.starts_with("Conv") ? macs : 0;
      names.insert(node.name);
    };
    add(total, workers);
    if (stages.contains(node.name)) std::apply(add, by_stage[stages.at(node.name)]);
  }
  for (const auto& [stage, entry] : by_stage) {
    const Work& work = entry.first;
    const double least = total.convolving > 0 ? kShareOfAll : kShareOfConvolutions;
    if (work.convolving >= kShareOfConvolutions * total.convolving && work.all >= least * total.all)
      return entry.second;
  }
  return by_stage.empty() ? Names() : workers;
}

/// The marked nodes, and those on the paths between them.
std::vector<bool> hull_of(const Graph& graph, const Uses& uses, const std::vector<bool>& marked) {
  std::vector<bool> hull = spread(graph, uses, marked, Direction::Upstream);
  const std::vector<bool> behind = spread(graph, uses, marked, Direction::Downstream);
  for (size_t index = 0; index < hull.size(); ++index) hull[index] = hull[index] && behind[index];
  return hull;
}

/// Of each piece outside the hull that has a stuck node: all that lies beyond such a node or a shuffle.
/// So the layers that end a network stay with it, and the decoding of its results goes as a whole.
Names outskirts_of(const Graph& source, const Names& core, const Names& stuck) {
  const Uses uses(source);
  const std::vector<bool> is_core = nodes_where(source, [&](const Node& node) { return core.contains(node.name); });
  const std::vector<bool> leads_in = spread(source, uses, is_core, Direction::Upstream);
  std::vector<bool> outside = hull_of(source, uses, is_core);
  outside.flip();

  std::vector<bool> early(outside.size());
  std::vector<bool> late(outside.size());
  const auto links = [&](const std::string& name) { return uses.producer(name) && outside[*uses.producer(name)]; };
  const auto is_stuck = [&](size_t index) { return stuck.contains(source.nodes[index].name); };
  for (const std::vector<size_t>& piece : connected_groups(source, outside, links)) {
    if (std::ranges::none_of(piece, is_stuck)) continue;
    for (const size_t index : piece) {
      (leads_in[index] ? early : late)[index] = is_stuck(index) || layout::is_shuffle(source.nodes[index]);
    }
  }
  early = spread(source, uses, early, Direction::Upstream);
  late = spread(source, uses, late, Direction::Downstream);
  Names outskirts;
  for (size_t index = 0; index < outside.size(); ++index) {
    if (early[index] || late[index]) outskirts.insert(source.nodes[index].name);
  }
  return outskirts;
}

/// Adds the nodes that `may_join` and that nothing outside the body stands in between.
void grow(std::vector<bool>& body, const Graph& graph, const Uses& uses, const std::function<bool(size_t)>& may_join) {
  const auto is_inside = [&](size_t index) -> bool { return body[index]; };
  for (size_t index = body.size(); index-- > 0;) {
    std::vector<size_t> readers;
    for (const std::string& name : graph.nodes[index].outputs)
      std::ranges::copy(uses.consumers(name), std::back_inserter(readers));
    if (may_join(index) && !readers.empty() && std::ranges::all_of(readers, is_inside)) body[index] = true;
  }
  const std::vector<bool> is_ready = spread(graph, uses, body, Direction::Upstream);
  for (size_t index = 0; index < body.size(); ++index) {
    std::vector<size_t> writers;
    for (const std::string& name : graph.nodes[index].reads()) {
      if (const std::optional<size_t> writer = uses.producer(name)) writers.push_back(*writer);
    }
    const auto is_in_time = [&](size_t writer) { return body[writer] || is_ready[writer]; };
    if (may_join(index) && !is_ready[index] && std::ranges::all_of(writers, is_in_time)) body[index] = true;
  }
}

/// The model's own inputs and outputs come first, in their order.
void put_first(std::vector<std::string>& names, const std::vector<std::string>& own) {
  std::unordered_map<std::string_view, size_t> places;
  for (const std::string& name : own) places.emplace(name, places.size());
  std::ranges::stable_sort(names, {},
                           [&](const std::string& name) { return places.contains(name) ? places[name] : own.size(); });
}

std::optional<Graph> part_of(const Graph& graph, const Uses& uses, const std::vector<size_t>& members) {
  if (members.empty()) return std::nullopt;
  Graph part = extract_fragment(graph, uses, members);
  part.name = graph.name;
  part.metadata = graph.metadata;
  put_first(part.inputs, graph.inputs);
  put_first(part.outputs, graph.outputs);
  return part;
}

/// A file must declare the type and rank of its inputs and outputs, and every one of the model's must be in a file.
bool can_stand_apart(const Parts& parts, const Graph& graph) {
  Names listed;
  for (const Graph* part :
       {parts.before ? &*parts.before : nullptr, &parts.body, parts.after ? &*parts.after : nullptr}) {
    if (!part) continue;
    listed.insert(part->inputs.begin(), part->inputs.end());
    listed.insert(part->outputs.begin(), part->outputs.end());
  }
  const auto is_declared = [&](const std::string& name) {
    return graph.value(name).shape && graph.value(name).type != DataType::Unknown;
  };
  return std::ranges::all_of(graph.outputs, [&](const std::string& name) { return listed.erase(name) > 0; }) &&
         std::ranges::all_of(listed, is_declared);
}

}  // namespace

Division divide(const Graph& source, const Graph& attempt, const Survey& surveyed) {
  Division division{core_of(source, stages_of(attempt, surveyed))};
  Names stuck;
  for (size_t index = 0; index < attempt.nodes.size(); ++index) {
    if (surveyed.nodes[index].refusals == 0) continue;
    for (const Origin& origin : attempt.nodes[index].origins) stuck.insert(origin.name);
  }
  if (!division.core.empty()) division.outskirts = outskirts_of(source, division.core, stuck);
  return division;
}

Parts split(const Graph& graph, const Survey& surveyed, const Names& core, const Goal& goal) {
  const Uses uses(graph);
  std::vector<bool> body = hull_of(graph, uses, nodes_where(graph, [&](const Node& node) {
                                     return comes_from(node, core) && multiply_accumulates(graph, node) > 0;
                                   }));
  if (std::ranges::count(body, true) == 0) return {.body = graph};
  grow(body, graph, uses, [&](size_t index) {
    const Node& node = graph.nodes[index];
    const auto is_image = [&](const std::string& name) {
      return graph.constant(name) || graph.shape(name).size() == kNativeRank;
    };
    if (!is_transparent(graph, node) || !std::ranges::all_of(node.reads(), is_image) || !is_image(node.outputs[0]))
      return false;
    // A reshape that TensorRT erases with its neighbour would be a layer without it.
    const bool stands_alone = surveyed.placement.nodes[index].site != Site::Folded ||
                              graph.shape(node.inputs[0]) == graph.shape(node.outputs[0]);
    return stands_alone && !surveyed.nodes[index].any() && !goal.spares(node);
  });

  const std::vector<bool> is_needed = spread(graph, uses, body, Direction::Upstream);
  std::vector<size_t> before;
  std::vector<size_t> inside;
  std::vector<size_t> after;
  for (size_t index = 0; index < body.size(); ++index) {
    std::vector<size_t>& outside = is_needed[index] ? before : after;
    (body[index] ? inside : outside).push_back(index);
  }
  Parts parts{part_of(graph, uses, before), *part_of(graph, uses, inside), part_of(graph, uses, after)};
  if (inside.size() == body.size() || !can_stand_apart(parts, graph)) return {.body = graph};
  return parts;
}

}  // namespace tandem::dla
