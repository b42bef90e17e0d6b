#pragma once

#include <random>

#include "graph/graph.h"

namespace tandem::testing {

using Ints = std::vector<int64_t>;

/// Values drawn evenly from [low, high).
Tensor random_tensor(std::mt19937& random, const Shape& shape, float low = -1, float high = 1);

/// Builds a graph in a few lines. Each call returns the name of the value that it made, and a node has the name of its
/// first output, as in "Conv_0".
class GraphBuilder {
 public:
  explicit GraphBuilder(unsigned seed = 0) : random_(seed) {}

  std::string input(const Shape& shape, DataType type = DataType::Float32);
  std::string constant(const Tensor& tensor);
  std::string list(const Ints& values) { return constant(Tensor::list(values)); }
  std::string scalar(float value) { return constant(Tensor::scalar(value)); }
  /// A random constant.
  std::string weights(const Shape& shape, float low = -1, float high = 1);

  std::string op(const std::string& op, std::vector<std::string> inputs, Attributes attributes = {});
  std::vector<std::string> op_with_outputs(size_t count, const std::string& op, std::vector<std::string> inputs,
                                           Attributes attributes = {});
  /// A Conv with random weights and bias, and a kernel of `kernel` along every spatial axis.
  std::string conv(const std::string& x, int64_t channels, int64_t kernel, Attributes attributes = {});
  std::string batch_norm(const std::string& x);

  const Shape& shape(const std::string& value) const { return graph_.shape(value); }
  /// The inferred graph with these outputs.
  Graph finish(std::vector<std::string> outputs) const;

 private:
  Graph graph_;
  std::mt19937 random_;
};

/// Seeded inputs for a graph with static shapes.
std::vector<Tensor> random_inputs(const Graph& graph, unsigned seed = 1);

/// The largest difference between matching elements, over the largest magnitude of the expected tensor.
/// Infinite if the shapes differ or only one side is finite.
double relative_error(const std::vector<Tensor>& actual, const std::vector<Tensor>& expected,
                      double least_magnitude = 0);

}  // namespace tandem::testing
