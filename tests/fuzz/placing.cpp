#include "fuzz/placing.h"

#include "dla/causes/causes.h"
#include "dla/cost/latency.h"
#include "dla/work_shares.h"
#include "graph/inference.h"

namespace tandem::fuzz {

void infer_and_place(Graph graph) {
  static const std::vector<dla::Target> targets{dla::resolve_target({}), dla::jetpack_targets("xavier-nx").front(),
                                                dla::jetpack_targets("xavier-nx").back()};
  infer(graph);
  // One target an input is enough, since the number of values changes with many a mutation.
  const dla::Target& target = targets[graph.values.size() % targets.size()];
  const Precision precision = graph.values.size() % 2 == 0 ? Precision::Fp16 : Precision::Int8;
  const std::vector<dla::Objection> objections = dla::parser_objections(graph, target.trt);
  const dla::Placement placement = dla::place(graph, target, precision);
  dla::work_shares(placement);
  dla::root_causes(graph, placement, objections);
  dla::legacy_parser_notes(graph, target.trt);
  dla::estimate_latency(graph, placement, target, precision);
}

}  // namespace tandem::fuzz
