// Folds a node into its neighbour's weights or padding: one that the target refuses, or that a rewrite has made.

#include <algorithm>
#include <array>

#include "dla/rewrites/families.h"
#include "dla/rewrites/filter.h"
#include "graph/ops/sampling.h"
#include "graph/ops/window.h"
#include "passes/fragments.h"
#include "passes/passes.h"

namespace tandem::dla {
namespace {

bool is_new(const Node& node) { return !node.rewrite.empty(); }

/// What a pass makes of the node and one before it, if that is one node.
Results merged_by(Patch& p, const Node& first, void (*pass)(Graph&)) {
  p.cover(first);
  Graph pair = extract_fragment(p.graph, p.uses, p.covered());
  pair.outputs = {p.node.outputs[0]};
  const auto given = pair.values;
  pass(pair);
  if (pair.nodes.size() != 1) return {};
  Node& merged = pair.nodes.front();
  for (std::string& name : merged.inputs) {
    if (pair.constant(name) && !given.contains(name)) name = p.constant(*pair.constant(name));
  }
  p.stand_for(merged, p.rewrite());
  return {p.op(merged.op, merged.inputs, merged.attributes)};
}

const Node* refused_pad_before(const Patch& p) {
  const Node* pad = p.producer(p.x);
  return pad != nullptr && pad->is("Pad") && p.is_refused(*pad) ? pad : nullptr;
}

Results pad_into_window(Patch& p) {
  const Node* pad = refused_pad_before(p);
  if (pad == nullptr || p.node.is("MaxPool")) return {};
  Results merged = merged_by(p, *pad, fold_padding);
  if (merged.empty() || p.node.is("Conv")) return merged;
  // ONNX Runtime takes no pool whose padding is as large as its window.
  const Window window = window_of(p.last_call());
  for (const size_t axis : {0, 1}) {
    if (std::max(window.pads_begin[axis], window.pads_end[axis]) >= window.kernel[axis]) return {};
  }
  return merged;
}

/// A lower bound on the value, by the node that writes it.
double floor_of(const Patch& p, const std::string& value) {
  const Node* source = p.producer(value);
  if (source != nullptr && (source->is("Relu") || source->is("Sigmoid"))) return 0;
  if (source != nullptr && source->is("Clip") && Call(p.graph, *source).is_constant(1))
    return Call(p.graph, *source).scalar(1);
  return std::numeric_limits<float>::lowest();
}

/// A maximum ignores its own padding, and so any fill that cannot win.
Results pad_into_maximum(Patch& p) {
  const Node* pad = refused_pad_before(p);
  if (pad == nullptr || !p.node.is("MaxPool") || p.node.get_flag("ceil_mode") ||
      pad->get_string("mode", "constant") != "constant")
    return {};
  const Call padding(p.graph, *pad);
  if ((padding.has(2) ? padding.scalar(2) : 0) > floor_of(p, pad->inputs[0])) return {};

  const Shape amounts = pad_amounts(padding);
  const Window window = window_of(p.call);
  const Shape pads{amounts[2] + window.pads_begin[0], amounts[3] + window.pads_begin[1],
                   amounts[6] + window.pads_end[0], amounts[7] + window.pads_end[1]};
  if (std::ranges::min(amounts) < 0 || amounts[0] + amounts[1] + amounts[4] + amounts[5] > 0 ||
      std::max(pads[0], pads[2]) >= window.kernel[0] || std::max(pads[1], pads[3]) >= window.kernel[1] ||
      window.dilations != Shape{1, 1}) {
    return {};
  }
  p.cover(*pad);
  return {p.op("MaxPool", {pad->inputs[0]},
               {{"kernel_shape", window.kernel}, {"pads", pads}, {"strides", window.strides}})};
}

Results scale_into_weights(Patch& p) {
  if (!is_new(p.node) && !p.is_refused(p.node)) return {};
  const std::string& tensor = p.node.inputs[p.call.is_constant(0) ? 1 : 0];
  const Node* first = p.producer(tensor);
  if (first == nullptr || !(first->is("Conv") || first->is("ConvTranspose")) || !p.uses.sole_consumer(tensor))
    return {};
  return merged_by(p, *first, fold_channel_affines);
}

/// Whether each filter copies at most one element, by the count of the ones among its zeros.
bool only_picks(const Filter& filter) {
  const auto weights = filter.weights.elements<float>();
  return std::ssize(weights) - std::ranges::count(weights, 0.0F) <= filter.rows() &&
         std::ranges::all_of(weights, [](float weight) { return weight == 0 || weight == 1; });
}

/// Whether the first filter would give zeros wherever the second pads, so that padding its input comes to the same.
bool padding_commutes(const Filter& first, const Filter& second, const Shape& input, const Shape& between) {
  return std::ranges::all_of(std::array<size_t, 2>{0, 1}, [&](size_t axis) {
    const bool start_is_blank = first.bias.empty() && first.extent(axis) <= first.strides[axis] + first.before[axis];
    const bool end_is_blank =
        first.bias.empty() && first.output[axis] * first.strides[axis] - first.before[axis] >= input[2 + axis];
    return (second.before[axis] <= 0 || start_is_blank) && (second.after(axis, between) <= 0 || end_is_blank);
  });
}

/// Both are ungrouped and undilated.
Filter composed(const Filter& first, const Filter& second) {
  const auto reach = [&](size_t axis) { return (second.kernel(axis) - 1) * first.strides[axis] + first.kernel(axis); };
  Filter both = Filter::blank(second.rows(), first.columns(), {reach(0), reach(1)});
  for (const size_t axis : {0, 1}) {
    both.strides[axis] = first.strides[axis] * second.strides[axis];
    both.before[axis] = first.before[axis] + second.before[axis] * first.strides[axis];
  }
  both.output = second.output;

  // One of the two is sparse, so listing what is not zero keeps this linear in the weights.
  std::vector<std::vector<std::pair<std::array<int64_t, 3>, float>>> taps(first.rows());
  for_each_index(first.weights.shape(), [&](const Shape& tap, int64_t) {
    if (first.at(tap) != 0) taps[tap[0]].push_back({{tap[1], tap[2], tap[3]}, first.at(tap)});
  });
  for_each_index(second.weights.shape(), [&](const Shape& outer, int64_t) {
    if (second.at(outer) == 0) return;
    for (const auto& [inner, weight] : taps[outer[1]]) {
      both.at(outer[0], inner[0], outer[2] * first.strides[0] + inner[1], outer[3] * first.strides[1] + inner[2]) +=
          second.at(outer) * weight;
    }
  });
  return both;
}

std::string composed_bias(Patch& p, const Filter& first, const Filter& second) {
  if (first.bias.empty()) return second.bias;
  const std::vector<float> inner = p.value(first.bias).constant->to_floats();
  std::vector<float> bias =
      second.bias.empty() ? std::vector<float>(second.rows()) : p.value(second.bias).constant->to_floats();
  for_each_index(second.weights.shape(),
                 [&](const Shape& tap, int64_t) { bias[tap[0]] += second.at(tap) * inner[tap[1]]; });
  return p.weights(p.x, Tensor::from_floats({second.rows()}, bias));
}

Results moves_into_weights(Patch& p) {
  const Node* before = p.producer(p.x);
  if (before == nullptr || !before->is("Conv") || !(is_new(*before) || is_new(p.node))) return {};
  const Call earlier(p.graph, *before);
  if (p.uses.is_output(p.x) || earlier.is_variable(2) || p.call.is_variable(2)) return {};

  Filter first = Filter::of(earlier);
  Filter second = Filter::of(p.call);
  const auto picks = [&](size_t reader) {
    const Node& node = p.graph.nodes[reader];
    return node.is("Conv") && is_new(node) && only_picks(Filter::of(Call(p.graph, node)));
  };
  // The readers of a convolution may share out its filters.
  const bool is_worthwhile = (is_new(*before) && only_picks(first) && p.uses.sole_consumer(p.x)) ||
                             std::ranges::all_of(p.uses.consumers(p.x), picks);
  if (!is_worthwhile || !padding_commutes(first, second, earlier.shape(0), p.call.shape(0))) return {};

  first = ungrouped(undilated(first));
  second = ungrouped(undilated(second));
  Filter both = composed(first, second);
  both.bias = composed_bias(p, first, second);
  p.cover(*before);
  return {convolve(p, before->inputs[0], both)};
}

/// A cast to a type that holds every value, and one back.
Results cast_pair(Patch& p) {
  const Node* first = p.producer(p.x);
  if (first == nullptr || !first->is("Cast")) return {};
  const DataType from = p.value(first->inputs[0]).type;
  const DataType between = p.call.type(0);
  if (size_of(between) <= size_of(from) || !is_floating(between) || between == DataType::BFloat16) return {};
  p.cover(*first);
  return {from == p.value(p.node.outputs[0]).type ? first->inputs[0] : p.op("Cast", first->inputs, p.node.attributes)};
}

}  // namespace

std::vector<Rewrite> merge_rewrites() {
  std::vector<Rewrite> rewrites{
      {"fold-pad",
       "A Pad moves into the convolution or pool that reads it.",
       {"AveragePool", "Conv", "MaxPool"},
       {},
       {pad_into_window, pad_into_maximum}},
      {"fold-scale",
       "A scale or shift of each channel moves into the convolution before it.",
       {"Add", "BatchNormalization", "Div", "Mul", "Sub"},
       {},
       {scale_into_weights}},
      {"fold-moves",
       "A convolution that only moves elements joins the one before or behind it.",
       {"Conv"},
       {},
       {moves_into_weights}},
      {"fold-casts", "A cast to a wider type joins the cast behind it.", {"Cast"}, {}, {cast_pair}, Domain::Anything},
  };
  for (Rewrite& rewrite : rewrites) rewrite.merges = true;
  return rewrites;
}

}  // namespace tandem::dla
