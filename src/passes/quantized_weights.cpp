#include <algorithm>

#include "graph/ops/quantization.h"
#include "passes/passes.h"

namespace tandem {

void unfold_quantized_weights(Graph& graph) {
  for (const Node& node : graph.nodes) {
    const auto is_variable = [&](const std::string& name) { return graph.constant(name) == nullptr; };
    const bool follows_one = !node.is("Shape") && !node.is("Size") && std::ranges::any_of(node.reads(), is_variable);
    if (!is_q_or_dq(node) && !follows_one) continue;
    for (const std::string& name : node.outputs) {
      if (!name.empty() && is_floating(graph.value(name).type) != node.is("QuantizeLinear"))
        graph.values.at(name).constant.reset();
    }
  }
}

}  // namespace tandem
