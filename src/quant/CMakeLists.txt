find_package(OpenMP REQUIRED)

tandem_library(quant
  SOURCES
    cache.cpp carrying.cpp equalization.cpp half_range.cpp histogram.cpp int8_layers.cpp methods.cpp op_ranges.cpp
    propagation.cpp qdq_insertion.cpp qdq_removal.cpp regions.cpp rescaler.cpp sensitivity.cpp sharing.cpp
    weights.cpp
  USES graph passes
  PRIVATE OpenMP::OpenMP_CXX)
# These touch every activation or weight, in loops that are written for the vectorizer.
set_source_files_properties(histogram.cpp weights.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
