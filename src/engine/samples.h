#pragma once

#include <filesystem>
#include <random>

#include "formats/npy.h"
#include "graph/graph.h"

namespace tandem {

/// Reals from `low` to 1, and bytes over their whole range. Wider integers are often indices, for which only 0 is safe.
void fill_randomly(Tensor tensor, std::mt19937& random, double low = -1);

/// The inputs for a number of runs of a graph with static inputs.
class Samples {
 public:
  /// From one file for each input, whose first axis counts samples or whole batches. Without files they are seeded.
  Samples(const Graph& graph, const std::vector<std::filesystem::path>& files);

  int64_t runs() const { return runs_; }

  /// In the graph's order. The first samples fill up the last batch.
  std::vector<Tensor> inputs(int64_t run) const;

 private:
  std::vector<Value> inputs_;
  std::vector<NpyFile> files_;
  int64_t runs_ = 0;
};

}  // namespace tandem
