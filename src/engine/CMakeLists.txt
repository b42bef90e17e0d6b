find_package(Protobuf CONFIG REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

tandem_schemas(tandem_engine_schema engine.proto)

tandem_library(engine
  SOURCES
    ambiguities.cpp builder.cpp context.cpp engine_description.cpp engine_file.cpp equivalence.cpp partial_run.cpp
    precisions.cpp preparation.cpp samples.cpp shape_ranges.cpp specialization.cpp timing.cpp
    accuracy/calibration.cpp accuracy/comparison.cpp accuracy/error_sums.cpp accuracy/experiment.cpp
    accuracy/observation.cpp accuracy/precision_search.cpp accuracy/runnable_part.cpp accuracy/trials.cpp
    planner/arena.cpp planner/chains.cpp planner/detection.cpp planner/flexible.cpp planner/grid_sample.cpp
    planner/host_calls.cpp planner/indexing.cpp planner/integer_reductions.cpp planner/local_response.cpp
    planner/movement.cpp planner/operands.cpp planner/plan_builder.cpp planner/planner.cpp planner/pointwise.cpp
    planner/products.cpp planner/quantization.cpp planner/rows.cpp planner/sampling.cpp planner/slots.cpp
    planner/windows.cpp
  USES backends dla formats quant
  PRIVATE tandem_cpu_backend tandem_dla_emulator tandem_engine_schema tandem_passes ${XXHASH_LIBRARY})
target_compile_definitions(tandem_engine PRIVATE TANDEM_VERSION="${PROJECT_VERSION}")
# These touch every activation, in loops that are written for the vectorizer.
set_source_files_properties(accuracy/comparison.cpp accuracy/error_sums.cpp accuracy/observation.cpp samples.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-fopenmp-simd;-fno-trapping-math")
