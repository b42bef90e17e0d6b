#pragma once

#include "api/caches.h"
#include "dla/placement.h"

namespace tandem {

struct Prediction {
  dla::Placement placement;
  std::optional<Learning> learning;  ///< Set if records of a board had a say.
};

Prediction predict(const Graph& graph, const CheckOptions& options, const dla::Target& target);

/// `check`, for a model that has been loaded with the options' shapes, and their cache.
CheckResult check_graph(const Graph& graph, const ModelFile& model, const CheckOptions& options,
                        const dla::Target& target, const std::optional<CacheFile>& cache);

/// The same for a caller that needs the prediction too.
CheckResult check_graph(const Graph& graph, const Prediction& prediction, const ModelFile& model,
                        const CheckOptions& options, const dla::Target& target, const std::optional<CacheFile>& cache);

/// The same with an entry for each node of the graph, even where several stand for one layer of the user's.
CheckResult check_each_node(const Graph& graph, const ModelFile& model, const CheckOptions& options,
                            const dla::Target& target, const std::optional<CacheFile>& cache);

}  // namespace tandem
