#pragma once

#include "engine/engine.h"

namespace tandem {

/// Works out the ranges of `info` from what the user asked for. As in trtexec, a dimension that nobody sets is 1.
void set_shape_ranges(EngineInfo& info, const Graph& graph, const BuildOptions& options, const RunShapes& run,
                      std::vector<std::string>& notes);

bool is_within(const Shape& shape, const ShapeRange& range);

/// One corner of every range, as in `corner(ranges, &ShapeRange::max)`.
InputShapes corner(const std::vector<ShapeRange>& ranges, Shape ShapeRange::* which);

/// The dimensions that the ranges fix; the others are dynamic.
InputShapes fixed_dimensions(const std::vector<ShapeRange>& ranges);

/// The shapes of one run, and how many times over it is done.
struct Workload {
  InputShapes shapes;
  int64_t repeats = 1;
};

/// Throws, naming the limit, if the engine does not serve what is asked for.
Workload choose_workload(const Engine& engine, const RunShapes& run);

}  // namespace tandem
