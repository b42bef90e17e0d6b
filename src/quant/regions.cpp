#include "quant/regions.h"

#include <algorithm>

#include "graph/disjoint_sets.h"
#include "graph/ops/movement.h"
#include "graph/ops/sampling.h"
#include "quant/op_ranges.h"

namespace tandem::quant {
namespace {

constexpr size_t kChannelAxis = 1;

bool has_constant_parameters(const Call& call) {
  for (size_t input = 1; input < call.input_count(); ++input) {
    if (call.is_variable(input)) return false;
  }
  return !call.is_constant(0);
}

/// A Mul whose other operand is such a gate passes the factor of the one that is gated.
bool is_gate(const Graph& graph, const Uses& uses, const std::string& name) {
  std::optional<size_t> producer = uses.producer(name);
  // A HardSigmoid that was rewritten for the DLA may end in a scale.
  if (producer && graph.nodes[*producer].is_any_of({"BatchNormalization", "Div", "Mul"}))
    producer = uses.producer(graph.nodes[*producer].inputs[0]);
  return producer && graph.nodes[*producer].is_any_of({"Clip", "HardSigmoid", "Sigmoid", "Softmax", "Tanh"});
}

Role role_for_tensors(const Call& call) {
  const Node& node = call.node;
  if (node.is_any_of({"Gemm", "MatMul", "Div"})) return has_constant_parameters(call) ? Role::Weighs : Role::Blocks;
  if (node.is("Mul")) return call.is_constant(0) || call.is_constant(1) ? Role::Weighs : Role::Passes;
  if (node.is_any_of({"GroupNormalization", "InstanceNormalization", "LayerNormalization"}))
    return has_constant_parameters(call) && node.outputs.size() == 1 ? Role::Normalizes : Role::Blocks;
  const bool passes =
      keeps_range(node) ||
      node.is_any_of({"Abs", "Add", "LeakyRelu", "Max", "Min", "Neg", "ReduceSum", "Relu", "Sub", "Sum"}) ||
      (node.is("PRelu") && has_constant_parameters(call));
  return passes ? Role::Passes : Role::Blocks;
}

bool passes_channels(const Graph& graph, const Call& call) {
  const Node& node = call.node;
  const Shape& result = graph.shape(node.outputs[0]);
  const auto is_alike = [&](const std::string& name) {
    if (!graph.is_activation(name)) return false;
    const Shape& shape = graph.shape(name);
    return shape.size() == result.size() && (node.is("Concat") || shape[kChannelAxis] == result[kChannelAxis]);
  };
  if (node.is_any_of({"Add", "Concat", "Max", "Min", "Sub", "Sum"})) return std::ranges::all_of(node.inputs, is_alike);
  if (!has_constant_parameters(call)) return false;
  if (node.is("Pad")) {
    return is_alike(node.inputs[0]) && pad_amounts(call)[kChannelAxis] == 0 && (!call.has(2) || call.scalar(2) == 0);
  }
  return node.is_any_of({"Slice", "Split"}) ||
         (is_alike(node.inputs[0]) && node.is_any_of({"AveragePool", "GlobalAveragePool", "GlobalMaxPool", "Identity",
                                                      "LeakyRelu", "MaxPool", "PRelu", "Relu", "Resize"}));
}

class RegionFinder {
 public:
  RegionFinder(const Graph& graph, Grain grain) : graph_(graph), uses_(graph), grain_(grain) {
    std::ranges::for_each(graph.inputs, [&](const std::string& name) { add(name); });
    for (const Node& node : graph.nodes)
      std::ranges::for_each(node.outputs, [&](const std::string& name) { add(name); });
    tensor_sets_ = DisjointSets(tensors_.size());
    channel_sets_ = DisjointSets(channel_count_);
  }

  std::vector<Region> find() {
    for (const std::string& name : graph_.inputs) block(name, fmt::format("the input '{}'", name));
    for (const std::string& name : graph_.outputs) block(name, fmt::format("the output '{}'", name));
    for (const Node& node : graph_.nodes) {
      const Role role = role_of(graph_, uses_, node, grain_);
      if (role == Role::Gates) block(node.outputs[0], node.describe());
      if (role == Role::Blocks || (role == Role::Passes && !link(node))) {
        for (const std::string& name : node.reads()) block(name, node.describe());
        for (const std::string& name : node.outputs) block(name, node.describe());
      }
    }
    return regions();
  }

 private:
  struct Entry {
    std::string name;
    size_t first_channel;
    int64_t channels;
    std::string obstacle;
  };

  void add(const std::string& name) {
    if (!graph_.is_activation(name)) return;
    const Value& value = graph_.value(name);
    const bool has_channels =
        grain_ == Grain::Channel && value.has_static_shape() && value.shape->size() > kChannelAxis;
    numbers_[name] = tensors_.size();
    tensors_.push_back({name, channel_count_, has_channels ? (*value.shape)[kChannelAxis] : 1});
    channel_count_ += tensors_.back().channels;
  }

  Entry& entry(const std::string& name) { return tensors_[numbers_.at(name)]; }

  void block(const std::string& name, const std::string& obstacle) {
    if (numbers_.contains(name) && entry(name).obstacle.empty()) entry(name).obstacle = obstacle;
  }

  /// The channels of `part` are those of `whole` from `start` on.
  void join(const std::string& part, const std::string& whole, int64_t start = 0, int64_t step = 1) {
    tensor_sets_.join(numbers_.at(part), numbers_.at(whole));
    for (int64_t channel = 0; channel < entry(part).channels; ++channel)
      channel_sets_.join(entry(part).first_channel + channel, entry(whole).first_channel + start + channel * step);
  }

  void join_in_a_row(const std::vector<std::string>& parts, const std::string& whole) {
    int64_t start = 0;
    for (const std::string& part : parts) {
      join(part, whole, start);
      start += entry(part).channels;
    }
  }

  /// False if the node turns out to pass nothing.
  bool link(const Node& node) {
    const Call call(graph_, node);
    const std::string& result = node.outputs[0];
    const bool by_channel = grain_ == Grain::Channel;
    if (node.is("Mul")) {
      const bool first_is_gate = is_gate(graph_, uses_, node.inputs[0]);
      if (!first_is_gate && !is_gate(graph_, uses_, node.inputs[1])) return false;
      join(result, node.inputs[first_is_gate ? 1 : 0]);
      block(node.inputs[first_is_gate ? 0 : 1], node.describe());
    } else if (by_channel && node.is("Concat") && call.axis(0) == kChannelAxis) {
      join_in_a_row(node.inputs, result);
    } else if (by_channel && node.is("Split") && call.axis(0) == kChannelAxis) {
      join_in_a_row(node.outputs, node.inputs[0]);
    } else if (by_channel && node.is("Slice")) {
      const AxisRange taken = slice_ranges(call)[kChannelAxis];
      join(result, node.inputs[0], taken.start, taken.step);
    } else {
      for (const std::vector<std::string>* names : {&node.inputs, &node.outputs}) {
        for (const std::string& name : *names) {
          if (numbers_.contains(name)) join(name, result);
        }
      }
    }
    return true;
  }

  std::vector<Region> regions() {
    std::vector<Region> found;
    std::unordered_map<size_t, size_t> factor_of_root;
    for (const std::vector<size_t>& numbers : tensor_sets_.sets()) {
      Region& region = found.emplace_back();
      for (const size_t number : numbers) {
        const Entry& tensor = tensors_[number];
        if (region.obstacle.empty()) region.obstacle = tensor.obstacle;
        Region::Member& member = region.members.emplace_back(tensor.name);
        for (int64_t channel = 0; channel < tensor.channels; ++channel) {
          const auto [factor, is_first] =
              factor_of_root.try_emplace(channel_sets_.root_of(tensor.first_channel + channel), region.factor_count);
          if (is_first) ++region.factor_count;
          member.factors.push_back(factor->second);
        }
      }
    }
    return found;
  }

  const Graph& graph_;
  Uses uses_;
  Grain grain_;
  std::vector<Entry> tensors_;
  std::unordered_map<std::string, size_t> numbers_;
  size_t channel_count_ = 0;
  DisjointSets tensor_sets_{0};
  DisjointSets channel_sets_{0};
};

}  // namespace

Role role_of(const Graph& graph, const Uses& uses, const Node& node, Grain grain) {
  if (!is_transparent(graph, node) || !graph.is_activation(node.outputs[0]) || !node.has_input(0)) return Role::Blocks;
  const Call call(graph, node);
  // What comes from integers, or is looked up by them, has no weights to take a factor.
  const auto is_real_or_constant = [&](const std::string& name) {
    return graph.is_activation(name) || graph.constant(name) != nullptr;
  };
  if (!std::ranges::all_of(node.reads(), is_real_or_constant)) return Role::Blocks;
  if (grain == Grain::Channel && graph.shape(node.outputs[0]).size() <= kChannelAxis) return Role::Blocks;

  if (node.is_any_of({"BatchNormalization", "Conv", "ConvTranspose"}))
    return has_constant_parameters(call) ? Role::Weighs : Role::Blocks;
  if (grain == Grain::Tensor && node.is("Sigmoid"))
    return uses.sole_consumer(node.inputs[0]) ? Role::Blocks : Role::Gates;
  if (grain == Grain::Tensor) return role_for_tensors(call);
  return passes_channels(graph, call) ? Role::Passes : Role::Blocks;
}

std::vector<Region> find_regions(const Graph& graph, Grain grain) { return RegionFinder(graph, grain).find(); }

}  // namespace tandem::quant
