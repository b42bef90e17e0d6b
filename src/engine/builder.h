#pragma once

#include "engine/engine.h"

namespace tandem {

/// Builds an engine from an inferred graph with its scales. `run` stands in for shapes that the options leave out, as
/// in trtexec. Refuses a model that cannot run at the corners of its shape ranges, or that does not fit the DLA without
/// fallback.
Engine build_engine(Graph graph, const std::string& model_name, const BuildOptions& options, const RunShapes& run,
                    std::vector<std::string>& notes);

/// What `build_engine` would record of the model, its precision and its layers. The ranges and the DLA are left out.
EngineInfo identity_of(const Graph& graph, const BuildOptions& options);

/// Whether the options ask for what the engine was not built for. Any shape range counts as that.
bool asks_for_another_engine(const BuildOptions& options, const EngineInfo& built);

bool sets_shapes(const BuildOptions& options);

}  // namespace tandem
