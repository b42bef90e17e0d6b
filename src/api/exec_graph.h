#pragma once

#include "graph/graph.h"
#include "tandem/exec.h"

namespace tandem {

/// `exec`, for the options' model once it has been loaded. The `notes` so far also go with an error of the build.
ExecResult exec_graph(Graph graph, const ExecOptions& options, std::vector<std::string> notes);

}  // namespace tandem
