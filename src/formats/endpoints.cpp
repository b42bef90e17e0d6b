#include "formats/endpoints.h"

#include <fmt/ranges.h>

#include <functional>
#include <unordered_set>

#include "graph/tensor_names.h"

namespace tandem {
namespace {

/// A node's name stands for all its results.
std::vector<std::string> tensors_meant(const Graph& graph, const Uses& uses, const std::string& name) {
  for (const std::string& spelling : {name, respelt(name)}) {
    if (uses.producer(spelling) || uses.is_output(spelling)) return {spelling};
  }
  const auto node = std::ranges::find(graph.nodes, name, &Node::name);
  if (node != graph.nodes.end() && node->has_output(0)) return node->outputs;
  invalid("the output '{}' is asked for, but no node computes it. The model's own outputs are: '{}'.", name,
          fmt::join(graph.outputs, "', '"));
}

/// TAO's command lines name only the first result of a suppression plugin, and mean all that the model gives out.
std::vector<std::string> fellows_of(const Graph& graph, const Uses& uses, const std::string& tensor) {
  const std::optional<size_t> producer = uses.producer(tensor);
  if (!producer) return {};
  const Node& node = graph.nodes[*producer];
  const bool suppresses = node.op.ends_with("NMS_TRT") || node.op.ends_with("NMSDynamic_TRT");
  if (!suppresses || node.outputs[0] != tensor) return {};
  std::vector<std::string> results = node.outputs;
  std::erase_if(results, [&](const std::string& name) { return !uses.is_output(name); });
  return results;
}

void drop_unneeded(Graph& graph) {
  std::unordered_set<std::string> needed(graph.outputs.begin(), graph.outputs.end());
  const auto is_needed = [&](const std::string& name) { return needed.contains(name); };
  std::vector<Node> kept;
  for (size_t index = graph.nodes.size(); index-- > 0;) {
    Node& node = graph.nodes[index];
    if (std::ranges::none_of(node.outputs, is_needed)) continue;
    for (std::string& name : node.reads()) needed.insert(std::move(name));
    kept.push_back(std::move(node));
  }
  std::ranges::reverse(kept);
  graph.nodes = std::move(kept);
  for (const Node& node : graph.nodes) needed.insert(node.outputs.begin(), node.outputs.end());
  std::erase_if(graph.inputs, std::not_fn(is_needed));
  std::erase_if(graph.values, [&](const auto& entry) { return !is_needed(entry.first); });
}

Shape with_batch(Shape sample) {
  sample.insert(sample.begin(), kDynamic);
  return sample;
}

/// The shapes that the dimensions may stand for, the likeliest first.
std::vector<Shape> readings_of(const ModelInput& input) {
  Shape channels_last = input.dimensions;
  std::ranges::rotate(channels_last, channels_last.begin() + 1);
  std::vector<Shape> readings{with_batch(input.dimensions), with_batch(channels_last)};
  if (input.order == InputOrder::Nhwc) std::swap(readings[0], readings[1]);
  // Tools that insist on three dimensions are given a vector as N,1,1.
  for (Shape shorter = input.dimensions; shorter.size() > 1 && shorter.back() == 1;) {
    shorter.pop_back();
    readings.push_back(with_batch(shorter));
  }
  readings.push_back(input.dimensions);
  return readings;
}

}  // namespace

void select_outputs(Graph& graph, const std::vector<std::string>& names) {
  if (names.empty()) return;
  const Uses uses(graph);
  std::vector<std::string> outputs;
  const auto add = [&](const std::string& tensor) {
    if (!tensor.empty() && std::ranges::count(outputs, tensor) == 0) outputs.push_back(tensor);
  };
  for (const std::string& name : names) std::ranges::for_each(tensors_meant(graph, uses, name), add);
  for (const std::string& tensor : std::vector(outputs)) std::ranges::for_each(fellows_of(graph, uses, tensor), add);
  const bool is_cut = !std::ranges::is_permutation(outputs, graph.outputs);
  graph.outputs = std::move(outputs);
  if (is_cut) drop_unneeded(graph);
}

std::string input_meant(const std::vector<std::string>& inputs, const ModelInput& given) {
  if (given.name.empty() && inputs.size() == 1) return inputs.front();
  if (std::optional<std::string> input = find_tensor(inputs, given.name)) return *input;
  if (given.name.empty()) {
    invalid("dimensions are given for one input, but the model has {}: '{}'. Name each with --uffInput or --shapes.",
            inputs.size(), fmt::join(inputs, "', '"));
  }
  invalid("'{}' is given as an input, but is none. The inputs are: '{}'.", given.name, fmt::join(inputs, "', '"));
}

InputShapes shapes_of_inputs(const Graph& graph, const std::vector<ModelInput>& inputs) {
  InputShapes shapes;
  for (const ModelInput& input : inputs) {
    if (input.dimensions.empty()) continue;
    const std::vector<Shape> readings = readings_of(input);
    bool fits_any = false;
    // Dimensions with no name are those of each input that can have them, such as both images of a stereo pair.
    for (const std::string& name : input.name.empty() ? graph.inputs : std::vector{input_meant(graph.inputs, input)}) {
      const std::optional<Shape>& declared = graph.value(name).shape;
      const auto fitting =
          std::ranges::find_if(readings, [&](const Shape& shape) { return !declared || may_equal(*declared, shape); });
      if (fitting == readings.end()) continue;
      fits_any = true;
      if (!input.name.empty() || !shapes.contains(name)) shapes[name] = *fitting;
    }
    // Binding then says what differs.
    if (!fits_any) shapes[input_meant(graph.inputs, input)] = readings.front();
  }
  return shapes;
}

}  // namespace tandem
