#include "dla/fitting/survey.h"

#include <algorithm>

#include "dla/cost/latency.h"
#include "dla/parser/parser.h"
#include "dla/rewrites/rewrite.h"
#include "dla/rules/loadables.h"

namespace tandem::dla {
namespace {

void add_objection(Survey& result, std::optional<size_t> node) {
  ++result.total.objections;
  if (!node) return;
  ++result.nodes[*node].objections;
  result.nodes[*node].rules.emplace_back(kAnyParserRule);
}

void add_refusal(Survey& result, const Graph& graph, const Goal& goal, const Layer& layer) {
  const Node& maker = graph.nodes[layer.made_for];
  // A fragment that hands its input on needs an Identity, and the model around it does not.
  const bool is_harmless = maker.is("Identity") && !maker.rewrite.empty();
  if (layer.subgraph || layer.reasons.front().rule == kSubgraphLimit || is_harmless || goal.spares(maker)) return;

  ++result.total.refusals;
  std::vector<size_t> owners = layer.nodes;
  if (std::ranges::count(owners, layer.made_for) == 0) owners.push_back(layer.made_for);
  for (const size_t owner : owners) {
    ++result.nodes[owner].refusals;
    for (const Reason& reason : layer.reasons) result.nodes[owner].rules.push_back(reason.rule);
  }
}

/// Whether a file of the graph's opset would hold the node just as it is.
bool is_writable(const Graph& graph, const Node& node, const Terms& terms) {
  const int64_t opset = graph.opsets.at("");
  // The exporter would wrap it in nodes that placement has not seen.
  const bool is_softmax = node.is("Softmax") || node.is("LogSoftmax");
  if (is_softmax && is_transparent(graph, node) && node.get_flag(kSpansTrailingAxes) != (opset < 13)) return false;
  return terms.fits_opset(graph, node, opset);
}

}  // namespace

Survey survey(const Graph& graph, const Goal& goal) {
  const Terms& terms = goal.terms;
  Survey result{.placement = place(graph, terms.target, terms.precision),
                .nodes = std::vector<Faults>(graph.nodes.size())};
  for (const Objection& objection : parser_objections(graph, terms.target.trt)) add_objection(result, objection.node);
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    if (!is_writable(graph, graph.nodes[index], terms)) add_objection(result, index);
  }
  if (goal.wants_dla) {
    for (const Layer& layer : result.placement.network.layers) add_refusal(result, graph, goal, layer);
  }
  if (const auto estimate = estimate_latency(graph, result.placement, terms.target, terms.precision)) {
    result.ms = estimate->ms();
  }
  return result;
}

}  // namespace tandem::dla
