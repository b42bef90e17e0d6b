#include "api/engines.h"

#include <fmt/ranges.h>

#include "api/caches.h"
#include "engine/ambiguities.h"
#include "engine/builder.h"
#include "engine/precisions.h"
#include "formats/onnx/onnx.h"
#include "quant/qdq.h"

namespace tandem {
namespace {

void give_scales(Graph& graph, const BuildOptions& options, std::vector<std::string>& notes) {
  if (!options.int8) {
    if (!options.calib.empty()) notes.emplace_back("--calib is ignored without --int8.");
  } else if (quant::is_quantized(graph)) {
    notes.emplace_back("The model's Q/DQ nodes say what is in INT8, so --int8 and --calib change nothing.");
  } else if (const std::optional<CacheFile> cache = read_cache(options.calib)) {
    adopt_scales(graph, *cache);
  } else {
    graph.scales = stand_in_scales(graph);
    notes.emplace_back(
        "With no --calib the ranges are made up, as in trtexec, and the outputs mean nothing. `tandem calibrate` "
        "writes a cache.");
  }
}

}  // namespace

Reading reading_for(const BuildOptions& build, const RunShapes& run, Purpose purpose) {
  Reading reading{.purpose = purpose, .opens_batch = sets_shapes(build) || run.batch};
  for (const InputShapes* shapes : {&build.opt_shapes, &run.shapes, &build.max_shapes, &build.min_shapes})
    reading.sizes.insert(shapes->begin(), shapes->end());
  return reading;
}

Engine engine_from(Graph graph, const ModelFile& model, const BuildOptions& build, const RunShapes& run,
                   std::vector<std::string>& notes) {
  if (graph.lacks_weights)
    notes.emplace_back("The model comes without weights. Zeros stand in for them, so only the times mean anything.");
  give_scales(graph, build, notes);
  if (graph.opsets.at("") > kNewestOpset) {
    notes.push_back(
        fmt::format("The model has opset {}; its ops are read as in opset {}, the newest that tandem knows.",
                    graph.opsets.at(""), kNewestOpset));
  }
  try {
    return concerning(model.path.string(), [&] {
      return build_engine(std::move(graph), model.path.filename().string(), build, run, notes);
    });
  } catch (const InvalidInput& error) {
    // What tandem assumed on the way is the likeliest cause.
    notes.insert(notes.begin(), error.what());
    invalid("{}", fmt::join(notes, " "));
  }
}

PreparedRun prepare_run(const Engine& engine, const RunShapes& run) {
  const Workload workload = choose_workload(engine, run);
  Specialization model = specialize(engine.graph, workload.shapes);
  require_one_meaning(model.graph);
  if (!model.bounded_outputs.empty() && workload.repeats > 1) {
    refuse(
        "its NonMaxSuppression numbers the images of one run, so the model cannot be repeated over a batch. Export it "
        "with that batch, or a dynamic one.");
  }
  return {std::move(model), workload.repeats};
}

}  // namespace tandem
