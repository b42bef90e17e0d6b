#include "graph/op.h"

#include <algorithm>
#include <ranges>

#include "graph/defined_ops.h"
#include "graph/ops/families.h"
#include "graph/ops/normalization.h"
#include "graph/tables.h"

namespace tandem {
namespace {

const std::map<std::string_view, OpDefinition>& definitions() {
  static const auto by_name = [] {
    std::map<std::string_view, OpDefinition> all;
    for (const OpDefinition& op : table_of(constant_ops, convolution_ops, elementwise_ops, grid_sample_ops,
                                           indexing_ops, matrix_ops, movement_ops, normalization_ops, pad_ops,
                                           pooling_ops, quantization_ops, reduction_ops, reshaping_ops, resize_ops)) {
      all.emplace(op.name, op);
    }
    return all;
  }();
  return by_name;
}

}  // namespace

Call::Call(const Graph& graph, const Node& called) : node(called) {
  for (const std::string& name : node.inputs) inputs_.push_back(name.empty() ? nullptr : &graph.value(name));
}

const Value& Call::value(size_t input) const {
  if (!has(input)) invalid("input {} is missing", input);
  return *inputs_[input];
}

const Tensor& Call::tensor(size_t input) const {
  if (!value(input).constant) refuse("input {} is computed at run time. Make it a constant.", input);
  return *value(input).constant;
}

std::vector<int64_t> Call::list(size_t input) const {
  if (!has(input)) return {};
  if (std::cmp_greater(tensor(input).size(), std::max(2 * limits::kRank, node.outputs.size()))) {
    invalid("input {} lists {} values, more than a tensor has axes", input, tensor(input).size());
  }
  return tensor(input).to_ints();
}

std::optional<std::vector<int64_t>> Call::partial_list(size_t input) const {
  if (is_constant(input)) return list(input);
  const int64_t length = element_count(shape(input));
  if (length == kDynamic || std::cmp_greater(length, limits::kRank)) return std::nullopt;
  return std::vector<int64_t>(length, kUnknownElement);
}

double Call::scalar(size_t input) const {
  if (tensor(input).size() != 1) invalid("input {} must be one value, not {}", input, to_string(shape(input)));
  return tensor(input).real(0);
}

void Call::require_rank(size_t input, size_t least, size_t most) const {
  if (rank(input) >= least && rank(input) <= most) return;
  invalid("input {} has the shape {}, but its rank must be {}", input, to_string(shape(input)),
          least == most ? std::to_string(least) : fmt::format("from {} to {}", least, most));
}

void Call::require_same_type(size_t first, size_t second) const {
  if (type(first) == type(second) || type(first) == DataType::Unknown || type(second) == DataType::Unknown) return;
  invalid("input {} is {} but input {} is {}", first, to_string(type(first)), second, to_string(type(second)));
}

const OpDefinition* find_op(const Node& node) {
  const auto found = definitions().find(node.op);
  return node.domain.empty() && found != definitions().end() ? &found->second : nullptr;
}

std::vector<std::string_view> defined_ops() {
  const auto names = definitions() | std::views::keys;
  return {names.begin(), names.end()};
}

bool is_transparent(const Graph& graph, const Node& node) {
  const auto is_known = [&](const std::string& name) {
    if (name.empty() || graph.constant(name)) return true;
    const Value& value = graph.value(name);
    return value.type != DataType::Unknown && value.has_static_shape() && element_count(*value.shape) > 0;
  };
  const bool is_refused_mode =
      (node.is("BatchNormalization") && is_training(node)) ||
      (node.is("Resize") && node.get_string("coordinate_transformation_mode", "") == "tf_crop_and_resize");
  return find_op(node) != nullptr && !is_refused_mode && node.has_output(0) &&
         std::ranges::all_of(node.inputs, is_known) && std::ranges::all_of(node.outputs, is_known);
}

}  // namespace tandem
