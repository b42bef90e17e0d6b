#pragma once

#include "engine/engine.h"
#include "engine/shape_ranges.h"
#include "engine/specialization.h"
#include "formats/model.h"

// From a model to what a context runs: the steps that `exec` and the runtime share.
namespace tandem {

Reading reading_for(const BuildOptions& build, const RunShapes& run, Purpose purpose);

/// Gives the graph its scales, and builds. Errors name the model, and go on with the `notes` so far.
Engine engine_from(Graph graph, const ModelFile& model, const BuildOptions& build, const RunShapes& run,
                   std::vector<std::string>& notes);

/// An engine at the shapes of one run.
struct PreparedRun {
  Specialization model;
  int64_t repeats = 1;
};

/// Throws if the engine does not serve these shapes.
PreparedRun prepare_run(const Engine& engine, const RunShapes& run);

}  // namespace tandem
