#pragma once

#include <functional>
#include <string>

#include "report/statistics.h"
#include "tandem/exec.h"

namespace tandem::report {

/// Which sections the text has beside the engine and the summary of times.
struct ExecSections {
  bool layers = false;
  bool profile = false;
  bool outputs = false;
  int64_t average_runs = 0;  ///< If above 0, the averages over groups of so many runs.
  std::vector<double> percentiles{90, 95, 99};
};

std::string exec_text(const ExecResult& result, const ExecSections& sections);

/// The object that docs/exec.md describes.
std::string exec_json(const ExecResult& result);

// trtexec's exports.
std::string outputs_json(const ExecResult& result);
std::string times_json(const ExecResult& result);
std::string profile_json(const ExecResult& result);
std::string layers_json(const ExecResult& result);

// What the views share.

/// "images: float32 1x3x224x224".
std::string tensor_text(const TensorInfo& tensor);

/// "1x3x224x224", and nothing for a scalar.
std::string dimensions_of(const Shape& shape);
/// `part` is a time of an Iteration.
template <class Part>
Statistics statistics_of(const Timing& timing, Part part) {
  std::vector<double> samples;
  samples.reserve(timing.iterations.size());
  for (const Iteration& iteration : timing.iterations) samples.push_back(std::invoke(part, iteration));
  return Statistics(std::move(samples));
}
inline double runs_per_second(const Timing& timing) {
  return 1000 * static_cast<double>(timing.count) / timing.wall_ms;
}
/// The layer's share of all profiled time, from 0 to 100, by layer.
std::vector<double> time_percentages(const std::vector<LayerInfo>& layers);

}  // namespace tandem::report
