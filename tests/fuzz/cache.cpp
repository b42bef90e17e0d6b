#include "quant/cache.h"

#include "fuzz/harness.h"

namespace tandem::fuzz {

void exercise(std::string_view input) {
  const quant::Cache cache = quant::parse_cache(input);
  Graph graph;
  for (const auto& [name, entry] : cache.entries) {
    graph.inputs.push_back(name);
    graph.values[name].type = DataType::Float32;
  }
  quant::kinship(graph, cache);
  graph.scales = quant::scales_for(graph, cache);

  const std::string written = quant::format_cache(cache.header, graph, cache);
  try {
    if (quant::scales_for(graph, quant::parse_cache(written)) == graph.scales) return;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
  throw std::logic_error("the cache that was written does not read as the one that was read");
}

}  // namespace tandem::fuzz
