#include "passes/sketch.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "graph/evaluator.h"
#include "graph/inference.h"
#include "passes/passes.h"

namespace tandem {

void Sketch::stand_for(const Node& node, std::string_view rewrite) {
  model_ = {.name = node.name, .op = node.op, .origins = node.origins, .rewrite = rewrite};
}

const Value& Sketch::value(const std::string& name) const {
  return (fragment_.values.contains(name) ? fragment_ : host_).value(name);
}

void Sketch::borrow(const std::string& name) {
  if (name.empty() || fragment_.values.contains(name)) return;
  fragment_.values.emplace(name, host_.value(name));
  if (!host_.constant(name)) fragment_.inputs.push_back(name);
}

std::string Sketch::add_value(std::string_view what, Value value) {
  std::string name = fmt::format("{}/{}", model_.name, what);
  for (size_t suffix = fragment_.values.size(); host_.values.contains(name) || fragment_.values.contains(name);
       ++suffix) {
    name = fmt::format("{}/{}_{}", model_.name, what, suffix);
  }
  fragment_.values.emplace(name, std::move(value));
  return name;
}

std::string Sketch::constant(const Tensor& tensor) { return add_value("constant", Value::of(tensor)); }

std::string Sketch::weights(const std::string& like, const Tensor& tensor) {
  const Tensor narrowed = tensor.cast(value(like).type);
  for (int64_t index = 0; narrowed.type() != tensor.type() && index < tensor.size(); ++index) {
    if (std::isfinite(tensor.real(index)) && !std::isfinite(narrowed.real(index)))
      refuse("a weight overflows its type");
  }
  return constant(narrowed);
}

std::string Sketch::op(const std::string& op, std::vector<std::string> inputs, Attributes attributes) {
  return op_with_outputs(1, op, std::move(inputs), std::move(attributes)).front();
}

std::vector<std::string> Sketch::op_with_outputs(size_t count, const std::string& op, std::vector<std::string> inputs,
                                                 Attributes attributes) {
  for (const std::string& name : inputs) borrow(name);
  Node node = model_;
  if (op != model_.op) node.name += "/" + op;
  node.op = op;
  node.inputs = std::move(inputs);
  node.outputs.resize(count);
  node.attributes = std::move(attributes);

  const Call call(fragment_, node);
  if (std::ranges::all_of(node.reads(), [&](const std::string& name) { return fragment_.constant(name); })) {
    std::ranges::transform(evaluate(call), node.outputs.begin(),
                           [&](const Tensor& result) { return constant(result); });
    return node.outputs;
  }
  std::ranges::transform(infer_outputs(call), node.outputs.begin(),
                         [&](const Value& result) { return add_value(op + "_output", result); });
  return fragment_.nodes.emplace_back(std::move(node)).outputs;
}

std::string Sketch::reshape(const std::string& x, const Shape& to) {
  if (shape(x) == to) return x;
  if (value(x).constant) return constant(value(x).constant->reshaped(to));
  // The parsers of TensorRT 8.0 to 8.4 need the default spelt out.
  return op("Reshape", {x, list(to)}, {{"allowzero", int64_t{0}}});
}

std::string Sketch::transpose(const std::string& x, const std::vector<size_t>& permutation) {
  if (std::ranges::is_sorted(permutation)) return x;
  return op("Transpose", {x}, {{"perm", Shape(permutation.begin(), permutation.end())}});
}

std::string Sketch::expand(const std::string& x, const Shape& to) {
  return shape(x) == to ? x : op("Expand", {x, list(to)});
}

std::string Sketch::repeat(const std::string& x, const Shape& to) {
  if (shape(x) == to) return x;
  Shape factors = to;
  std::ranges::transform(to, shape(x), factors.begin(), std::divides());
  return op("Resize", {x, "", constant(Tensor::list(factors).cast(DataType::Float32))},
            {{"coordinate_transformation_mode", "asymmetric"}, {"mode", "nearest"}, {"nearest_mode", "floor"}});
}

std::string Sketch::slice(const std::string& x, size_t axis, int64_t start, int64_t count) {
  if (count == shape(x)[axis]) return x;
  return op("Slice", {x, list({start}), list({start + count}), list({static_cast<int64_t>(axis)})});
}

std::string Sketch::pad(const std::string& x, const Shape& amounts) {
  return amounts == Shape(amounts.size(), 0) ? x : op("Pad", {x, list(amounts)});
}

std::string Sketch::sum(const std::vector<std::string>& terms) {
  std::string total = terms.at(0);
  for (size_t index = 1; index < terms.size(); ++index) total = op("Add", {total, terms[index]});
  return total;
}

std::string Sketch::affine(const std::string& x, const ChannelAffine& affine) {
  const size_t channels = affine.scale.size();
  const auto parameter = [&](const std::vector<float>& values) {
    return weights(x, Tensor::from_floats({std::ssize(values)}, values));
  };
  return op("BatchNormalization",
            {x, parameter(affine.scale), parameter(affine.shift), parameter(std::vector<float>(channels, 0)),
             parameter(std::vector<float>(channels, 1))},
            {{"epsilon", 0.0F}});
}

std::string Sketch::affine(const std::string& x, float scale, float shift) {
  if (scale == 1 && shift == 0) return x;
  if (shape(x).size() == 4) return affine(x, {std::vector(shape(x)[1], scale), std::vector(shape(x)[1], shift)});
  const std::string scaled = scale == 1 ? x : op("Mul", {x, number(x, scale)});
  return shift == 0 ? scaled : op("Add", {scaled, number(x, shift)});
}

Graph Sketch::finish(std::vector<std::string> outputs) && {
  for (const std::string& name : outputs) borrow(name);
  fragment_.outputs = std::move(outputs);
  remove_dead_nodes(fragment_);
  return std::move(fragment_);
}

}  // namespace tandem
