#include "dla/fitting/boundary.h"

#include <algorithm>

#include "dla/layer.h"
#include "dla/rewrites/families.h"
#include "passes/layout/channels_first.h"
#include "passes/rewriter.h"

namespace tandem::dla {
namespace {

class Shedding {
 public:
  Shedding(Draft& draft, const IoFreedom& freedom, const Goal& goal)
      : draft_(draft), graph_(draft.graph), freedom_(freedom), goal_(goal), uses_(graph_) {
    if (goal.terms.transposes_io) channels_last_ = layout::channels_last_values(graph_);
  }

  void at_input(const std::string& name) {
    const std::vector<size_t>& readers = uses_.consumers(name);
    if (readers.empty() || uses_.is_output(name) || !graph_.nodes[readers[0]].has_output(0)) return;
    const std::string inner = graph_.nodes[readers[0]].outputs[0];
    const auto all_readers = [&](const auto& holds) {
      return std::ranges::all_of(readers, [&](size_t index) { return holds(graph_.nodes[index]); });
    };
    if (freedom_.transposable.contains(name) &&
        all_readers([&](const Node& node) { return layout::moves_channels_first(graph_, node); })) {
      shed(name, inner, readers, kTransposeIo);
    } else if (may_take_shape(name, inner) && all_readers([&](const Node& node) {
                 return is_reshape(node) && graph_.shape(node.outputs[0]) == graph_.shape(inner);
               })) {
      shed(name, inner, readers, kReshapeIo);
    }
  }

  void at_output(const std::string& name) {
    const std::optional<size_t> writer = uses_.producer(name);
    if (!writer || !uses_.consumers(name).empty() || !graph_.nodes[*writer].has_input(0)) return;
    const Node& node = graph_.nodes[*writer];
    if (freedom_.transposable.contains(name) && layout::moves_channels_last(graph_, node)) {
      shed(name, node.inputs[0], {*writer}, kTransposeIo);
    } else if (is_reshape(node) && may_take_shape(name, node.inputs[0])) {
      shed(name, node.inputs[0], {*writer}, kReshapeIo);
    }
  }

 private:
  bool is_reshape(const Node& node) const {
    return layout::is_shuffle(node) && !node.is("Transpose") && is_transparent(graph_, node) && !goal_.spares(node);
  }

  /// It must not become an NHWC image where those are transposed, or its elements would change their order after all.
  bool may_take_shape(const std::string& name, const std::string& inner) const {
    const auto is_image = [&](const std::string& value) {
      return graph_.value(value).shape.value_or(Shape()).size() == kNativeRank;
    };
    return freedom_.reshapable.contains(name) && !is_image(name) && is_image(inner) && !channels_last_.contains(inner);
  }

  void shed(const std::string& name, const std::string& inner, const std::vector<size_t>& shuffles,
            std::string_view rewrite) {
    graph_.values.at(name) = {graph_.value(name).type, graph_.shape(inner)};
    Edit& edit = draft_.edits.emplace_back(rewrite);
    for (const size_t index : shuffles) {
      Node& node = graph_.nodes[index];
      std::ranges::copy(node.origins, std::back_inserter(edit.nodes));
      node.op = "Identity";
      node.inputs.resize(1);
      node.attributes.clear();
      node.rewrite = rewrite;
    }
    if (rewrite == kTransposeIo) draft_.transposed.insert(name);
  }

  Draft& draft_;
  Graph& graph_;
  const IoFreedom& freedom_;
  const Goal& goal_;
  Uses uses_;
  Names channels_last_;
};

}  // namespace

IoFreedom freedom_of(const Graph& graph, const Goal& goal) {
  IoFreedom freedom;
  if (goal.terms.keeps_io) return freedom;
  const Names channels_last = goal.terms.transposes_io ? layout::channels_last_values(graph) : Names();
  for (const std::vector<std::string>* names : {&graph.inputs, &graph.outputs}) {
    for (const std::string& name : *names) {
      if (goal.wants_dla) freedom.reshapable.insert(name);
      if (channels_last.contains(name)) freedom.transposable.insert(name);
    }
  }
  return freedom;
}

void shed_boundary_shuffles(Draft& draft, const IoFreedom& freedom, const Goal& goal) {
  Shedding shedding(draft, freedom, goal);
  for (const std::string& name : draft.graph.inputs) shedding.at_input(name);
  for (const std::string& name : draft.graph.outputs) shedding.at_output(name);
  draft.tidy();
}

void follow_boundary(Graph& part, const Graph& body, const Names& transposed) {
  Names shared(body.inputs.begin(), body.inputs.end());
  shared.insert(body.outputs.begin(), body.outputs.end());
  for (const std::vector<std::string>* names : {&part.inputs, &part.outputs}) {
    for (const std::string& name : *names) {
      if (!shared.contains(name) || (body.shape(name) == part.shape(name) && !transposed.contains(name))) continue;
      const std::string inner = part.add_value(name + "/inner", part.value(name));
      for (Node& node : part.nodes) rename_values(node, {{name, inner}});
      part.values.at(name).shape = body.shape(name);

      const bool is_input = names == &part.inputs;
      const auto [from, to] = is_input ? std::pair(name, inner) : std::pair(inner, name);
      Node shuffle{.name = inner, .op = "Transpose", .inputs = {from}, .outputs = {to}};
      if (transposed.contains(name)) {
        shuffle.attributes["perm"] = is_input ? Shape{0, 2, 3, 1} : Shape{0, 3, 1, 2};
      } else {
        shuffle.op = "Reshape";
        shuffle.inputs.push_back(part.add_constant(inner + "/shape", Tensor::list(part.shape(to))));
        shuffle.attributes["allowzero"] = int64_t{0};
      }
      part.nodes.insert(is_input ? part.nodes.begin() : part.nodes.end(), shuffle);
    }
  }
}

}  // namespace tandem::dla
