#pragma once

#include "dla/target.h"
#include "graph/graph.h"
#include "tandem/check.h"

namespace tandem {

/// `check`, for a model that has been loaded with the options' shapes.
CheckResult check_graph(const Graph& graph, const std::filesystem::path& model, const CheckOptions& options,
                        const dla::Target& target);

}  // namespace tandem
