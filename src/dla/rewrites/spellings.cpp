// The same node in its plainest form, now that all shapes are known.

#include <algorithm>

#include "dla/rewrites/families.h"
#include "graph/ops/normalization.h"
#include "graph/ops/sampling.h"
#include "graph/ops/window.h"

namespace tandem::dla {
namespace {

Results lone_operand(Patch& p) {
  Results operands = p.node.inputs;
  if (p.node.is("Concat"))
    std::erase_if(operands, [&](const std::string& name) { return element_count(p.shape(name)) == 0; });
  return operands.size() == 1 ? operands : Results();
}

Results copy_by_pooling(Patch& p) { return {p.op("MaxPool", {p.x}, {{"kernel_shape", Shape{1, 1}}})}; }

Results as_slices(Patch& p) {
  const size_t axis = p.call.axis(0);
  Results parts;
  int64_t start = 0;
  for (const std::string& part : p.node.outputs) {
    if (part.empty()) return {};
    parts.push_back(p.slice(p.x, axis, start, p.shape(part)[axis]));
    start += p.shape(part)[axis];
  }
  return parts;
}

Results plainly(Patch& p) {
  if (p.node.is("Pad")) {
    std::vector inputs{p.x, p.list(pad_amounts(p.call))};
    if (p.call.has(2)) inputs.push_back(p.node.inputs[2]);
    return {p.op("Pad", inputs, p.node.attributes)};
  }
  if (p.node.op.ends_with("Pool")) {
    Attributes attributes = p.node.attributes;
    if (std::ranges::max(window_of(p.call).dilations) == 1) attributes.erase("dilations");
    return {p.op(p.node.op, {p.x}, attributes)};
  }
  return {p.reshape(p.x, p.result_shape())};
}

/// Before opset 13 a softmax spans all axes from its own on, and since then only that one.
Results softmax_of_the_opset(Patch& p) {
  const Shape& shape = p.call.shape(0);
  std::vector<size_t> axes = softmax_axes(p.call);
  const auto is_single = [&](size_t axis) { return shape[axis] == 1; };
  while (axes.size() > 1 && is_single(axes.back())) axes.pop_back();
  while (axes.size() > 1 && is_single(axes.front())) axes.erase(axes.begin());
  const auto first = static_cast<int64_t>(axes.front());

  if (p.opset() >= 13) {
    if (axes.size() == 1) return {p.op(p.node.op, {p.x}, {{"axis", first}})};
    Shape joined(shape.begin(), shape.begin() + first);
    joined.push_back(element_count(std::span(shape).subspan(first)));
    joined.resize(shape.size(), 1);
    return {p.reshape(p.op(p.node.op, {p.reshape(p.x, joined)}, {{"axis", first}}), shape)};
  }
  std::vector<size_t> swap = axes_between(0, shape.size());
  const bool is_last = std::ranges::all_of(axes_between(axes.back() + 1, shape.size()), is_single);
  if (!is_last) std::swap(swap[first], swap.back());
  const Attributes spanning{{"axis", is_last ? first : std::ssize(shape) - 1},
                            {std::string(kSpansTrailingAxes), int64_t{1}}};
  return {p.transpose(p.op(p.node.op, {p.transpose(p.x, swap)}, spanning), swap)};
}

}  // namespace

std::vector<Rewrite> spelling_rewrites() {
  std::vector<Rewrite> rewrites{
      {"lone-operand",
       "A Concat, Sum, Max, Min or Mean of one tensor goes.",
       {"Concat", "Max", "Mean", "Min", "Sum"},
       {},
       {lone_operand}},
      {"split-as-slices", "A Split becomes Slices.", {"Split"}, {}, {as_slices}},
      {"plain-form",
       "A reshape, Pad or pool loses the optional inputs, outputs and attributes that it does not need.",
       {"AveragePool", "Flatten", "MaxPool", "Pad", "Reshape", "Squeeze", "Unsqueeze"},
       {kAnyParserRule},
       {plainly}},
      {"softmax-form",
       "A softmax takes the form that its opset gives it; from 13 on, the parser adds no reshapes to that.",
       {"LogSoftmax", "Softmax"},
       {},
       {softmax_of_the_opset}},
  };
  for (Rewrite& rewrite : rewrites) rewrite.domain = Domain::Anything;
  rewrites.push_back({"copy-as-pool",
                      "An Identity that an output cannot do without becomes a pool of window 1.",
                      {"Identity"},
                      {},
                      {copy_by_pooling}});
  return rewrites;
}

}  // namespace tandem::dla
