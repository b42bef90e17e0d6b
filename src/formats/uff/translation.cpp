#include "formats/uff/translation.h"

#include <algorithm>

#include "formats/implicit_batch.h"
#include "graph/evaluator.h"
#include "graph/folding_work.h"
#include "graph/inference.h"

namespace tandem::uff {
namespace {

/// In an order, it follows the first of the spatial axes and stands for the others.
constexpr int64_t kAndSoOn = std::numeric_limits<int32_t>::max();

bool holds_batch(const Tensor& tensor) {
  return tensor.type() == DataType::Int64 &&
         std::ranges::any_of(tensor.elements<int64_t>(), [](int64_t size) { return size >= kBatchMark; });
}

/// Within the limits of inference, but for a result of any size that is no larger than what it is made of.
bool is_worth_folding(const Graph& graph, const Node& node, const Value& result) {
  size_t read = 0;
  for (const std::string& name : node.reads()) {
    if (!graph.constant(name)) return false;
    read += graph.constant(name)->bytes().size();
  }
  if (!result.has_static_shape() || node.is_any_of({"Conv", "ConvTranspose", "Gemm", "MaxPool", "AveragePool"}))
    return false;
  const size_t written = byte_count(result.type, *result.shape);
  return written <= std::max(limits::kFoldedTensorBytes, read) && has_room_to_fold(written) &&
         folding_work(graph, Call(graph, node), *result.shape) <= limits::kFoldedMultiplyAccumulates;
}

}  // namespace

const Operand& Translation::operand(size_t index) const {
  if (index >= operands.size()) invalid("it has {} inputs, but needs {}", operands.size(), index + 1);
  return operands[index];
}

const Tensor& Translation::tensor(size_t index) const {
  const Operand& x = operand(index);
  if (!is_constant(x) || x.is_transposed)
    refuse("its input '{}' is not a constant. Ask for an output before this node.", source.inputs[index]);
  return *graph_.constant(x.value);
}

Shape Translation::shape(const Operand& x) const {
  return x.is_transposed ? permuted(graph_.shape(x.value), {0, 2, 3, 1}) : graph_.shape(x.value);
}

bool Translation::has_known_size(const Operand& x) const {
  const Shape& stored = shape(x.value);
  return has_static_sample(stored) && stored != Shape{kDynamic};
}

int64_t Translation::stored_axis(const Operand& x, int64_t axis) const {
  const size_t meant = resolve_axis(axis, rank(x));
  return x.is_transposed ? Shape{0, 2, 3, 1}[meant] : static_cast<int64_t>(meant);
}

std::string Translation::plain(const Operand& x) {
  return x.is_transposed ? op("Transpose", {x.value}, {{"perm", Shape{0, 2, 3, 1}}}) : x.value;
}

std::string Translation::transposed(const Operand& x) {
  if (rank(x) != 4) invalid("its input is {}, but must be an image of four axes", to_string(shape(x)));
  return x.is_transposed ? x.value : op("Transpose", {x.value}, {{"perm", Shape{0, 3, 1, 2}}});
}

std::string Translation::in_order(const Operand& x) {
  const Shape& stored = graph_.shape(x.value);
  return x.is_transposed && (stored[1] == 1 || (stored[2] == 1 && stored[3] == 1)) ? x.value : plain(x);
}

std::string Translation::op(const std::string& op, std::vector<std::string> inputs, Attributes attributes) {
  const Node node{.op = op, .inputs = std::move(inputs), .outputs = {"result"}, .attributes = std::move(attributes)};
  const Call call(graph_, node);
  Value result = infer_outputs(call).front();
  if (is_worth_folding(graph_, node, result)) return add_described(node, {Value::of(evaluate(call).front())})[0];

  for (const std::string& name : node.reads()) {
    if (graph_.constant(name) && holds_batch(*graph_.constant(name)))
      refuse("it computes with the size of the batch, which UFF leaves out. Ask for an output before this node.");
  }
  result.constant.reset();
  return add_described(node, {result})[0];
}

Operand Translation::finish(const Operand& result, bool is_output) && {
  const bool is_last_made = !nodes_.empty() && nodes_.back().outputs.front() == result.value;
  const bool is_turned_back = is_output && result.is_transposed;
  std::string named = result.value;
  if (is_turned_back) {
    named = plain(result);
  } else if (!is_last_made) {
    named = op("Identity", {named});
  }
  rename(named, source.name);
  Operand finished = is_turned_back ? result : Operand{source.name, result.is_transposed};
  finished.further.clear();
  // An op that only hands its input on has none of its own.
  for (size_t index = 0; is_last_made && index < result.further.size(); ++index) {
    finished.further.push_back(graph_.add_value(fmt::format("{}_{}", source.name, index + 1), {}));
    rename(result.further[index], finished.further.back());
  }

  // What only brought weights into shape is no node of the user's.
  std::erase_if(nodes_,
                [&](const Node& node) { return node.outputs.front() != source.name && graph_.is_folded(node); });
  commit();
  return finished;
}

Value batch_of(DataType type, Shape sample) {
  sample.insert(sample.begin(), kDynamic);
  std::vector<std::string> symbols(sample.size());
  symbols.front() = "batch";
  return {type, std::move(sample), std::nullopt, std::move(symbols)};
}

float number_of(const Node& node, std::string_view field) {
  const auto found = node.attributes.find(field);
  const auto* whole = found == node.attributes.end() ? nullptr : std::get_if<int64_t>(&found->second);
  return whole ? static_cast<float>(*whole) : node.get<float>(field);
}

std::vector<float> numbers_of(const Node& node, std::string_view field) {
  const auto found = node.attributes.find(field);
  const auto* whole = found == node.attributes.end() ? nullptr : std::get_if<Shape>(&found->second);
  return whole ? Tensor::list(*whole).to_floats() : node.get<std::vector<float>>(field);
}

std::vector<size_t> order_of(const Node& node, size_t input, size_t rank) {
  const std::vector<int64_t> given = node.get_ints(fmt::format("order{}", input));
  std::vector<size_t> in_turn = axes_between(0, rank);
  std::vector<size_t> order;
  for (const int64_t axis : given) {
    if (axis != kAndSoOn) {
      order.push_back(axis);
      continue;
    }
    for (size_t next = 3; next < rank; ++next) order.push_back(next);
  }
  if (given.empty()) return in_turn;
  if (!std::ranges::is_permutation(order, in_turn))
    invalid("the order of its input {} is not one of {} axes", input, rank);
  return order;
}

bool is_channels_last(const Node& node) { return node.get_ints("order0") == Shape{0, 2, kAndSoOn, 1}; }

}  // namespace tandem::uff
