// Ops that move elements to or from where a tensor of indices says.

#include "graph/ops/indexing.h"

#include <algorithm>

#include "graph/ops/families.h"
#include "graph/ops/reduction.h"

namespace tandem {
namespace {

Shape joined(std::initializer_list<std::span<const int64_t>> parts) {
  Shape shape;
  for (const auto part : parts) std::ranges::copy(part, std::back_inserter(shape));
  return shape;
}

std::vector<Value> infer_gather(const Call& call) {
  const size_t axis = call.axis(0);
  const std::span<const int64_t> data = call.shape(0);
  return {{call.type(0), joined({data.first(axis), call.shape(1), data.subspan(axis + 1)})}};
}

void evaluate_gather(const Call& call, std::span<Tensor> outputs) {
  const size_t axis = call.axis(0);
  // With the indices in one row, the output has the input's axes.
  Shape shape = call.shape(0);
  shape[axis] = call.tensor(1).size();
  Tensor output = outputs[0].reshaped(shape);
  pick_elements(call.tensor(0), output, [&](const Shape& index, Shape& from) {
    from = index;
    from[axis] = resolve_index(call.tensor(1).integer(index[axis]), call.shape(0)[axis]);
  });
}

/// GatherElements and ScatterElements: every axis but one is indexed by position.
void check_element_indices(const Call& call) {
  const size_t indexed = call.axis(0);
  call.require_rank(1, call.rank(0), call.rank(0));
  for (size_t axis = 0; axis < call.rank(0); ++axis) {
    if (axis != indexed && call.shape(0)[axis] != kDynamic && call.shape(1)[axis] > call.shape(0)[axis]) {
      invalid("its indices of {} reach past its data of {}", to_string(call.shape(1)), to_string(call.shape(0)));
    }
  }
}

/// Calls `visit(at, data_at)` for each position of the indices and the position in the data that it names.
template <class Visit>
void for_each_indexed_element(const Call& call, const Visit& visit) {
  const size_t axis = call.axis(0);
  const Shape strides = row_major_strides(call.shape(0));
  for_each_index(call.shape(1), [&](const Shape& index, int64_t at) {
    const int64_t picked = resolve_index(call.tensor(1).integer(at), call.shape(0)[axis]);
    visit(at, offset_of(index, strides) + (picked - index[axis]) * strides[axis]);
  });
}

/// GatherND and ScatterND: the shape of the slices of the data that the index tuples name.
std::optional<Shape> indexed_slices_shape(const Call& call) {
  call.require_rank(1, 1);
  const std::span<const int64_t> data = call.shape(0);
  const std::span<const int64_t> tuples = std::span(call.shape(1)).first(call.rank(1) - 1);
  const int64_t width = call.shape(1).back();
  const int64_t batch_axes = call.node.get_int("batch_dims", 0);
  if (width == kDynamic) return std::nullopt;
  if (batch_axes < 0 || batch_axes > std::ssize(tuples) || width < 1 || batch_axes + width > std::ssize(data) ||
      !may_equal(joined({data.first(batch_axes)}), joined({tuples.first(batch_axes)}))) {
    invalid("indices of {} do not fit data of {}", to_string(call.shape(1)), to_string(call.shape(0)));
  }
  return joined({tuples, data.subspan(batch_axes + width)});
}

/// Calls `visit(at, data_at)` for each element of those slices and its position in the data.
template <class Visit>
void for_each_sliced_element(const Call& call, const Visit& visit) {
  const std::span<const int64_t> data = call.shape(0);
  const Tensor& indices = call.tensor(1);
  const int64_t width = indices.shape().back();
  const int64_t batch_axes = call.node.get_int("batch_dims", 0);
  const int64_t tuples = indices.size() / width;
  const int64_t slice = element_count(data.subspan(batch_axes + width));
  for (int64_t tuple = 0; tuple < tuples; ++tuple) {
    int64_t start = tuple / (tuples / element_count(data.first(batch_axes)));
    for (int64_t i = 0; i < width; ++i) {
      start = start * data[batch_axes + i] + resolve_index(indices.integer(tuple * width + i), data[batch_axes + i]);
    }
    for (int64_t i = 0; i < slice; ++i) visit(tuple * slice + i, start * slice + i);
  }
}

std::vector<Value> infer_gather_elements(const Call& call) {
  check_element_indices(call);
  return {{call.type(0), call.shape(1)}};
}

std::vector<Value> infer_gather_nd(const Call& call) { return {{call.type(0), indexed_slices_shape(call)}}; }

void evaluate_indexed_gather(const Call& call, std::span<Tensor> outputs) {
  const auto copy = [&](int64_t at, int64_t data_at) { outputs[0].copy_element(at, call.tensor(0), data_at); };
  call.node.is("GatherND") ? for_each_sliced_element(call, copy) : for_each_indexed_element(call, copy);
}

std::vector<Value> infer_scatter(const Call& call) {
  scatter_op(call.node);
  call.require_same_type(0, 2);
  const std::optional<Shape> wanted =
      (call.node.is("ScatterND") ? infer_gather_nd(call) : infer_gather_elements(call))[0].shape;
  if (wanted && !may_equal(*wanted, call.shape(2))) {
    invalid("its updates are {}, but its indices ask for {}", to_string(call.shape(2)), to_string(*wanted));
  }
  return like_first_input(call);
}

void evaluate_scatter(const Call& call, std::span<Tensor> outputs) {
  Tensor& output = outputs[0];
  const Tensor& updates = call.tensor(2);
  const ScalarOp op = scatter_op(call.node);
  std::ranges::copy(call.tensor(0).bytes(), output.bytes().begin());
  const auto update = [&](int64_t at, int64_t data_at) {
    if (op == ScalarOp::Identity) {
      output.copy_element(data_at, updates, at);
    } else {
      output.set_real(data_at, apply({op}, output.real(data_at), updates.real(at)));
    }
  };
  call.node.is("ScatterND") ? for_each_sliced_element(call, update) : for_each_indexed_element(call, update);
}

std::vector<Value> infer_top_k(const Call& call) {
  const size_t axis = call.axis(-1);
  Shape shape = call.shape(0);
  int64_t k = kDynamic;
  if (call.is_constant(1)) {
    k = convert_element<int64_t>(call.scalar(1));
    if (k < 0 || (shape[axis] != kDynamic && k > shape[axis])) invalid("it asks for the top {} of {}", k, shape[axis]);
  }
  shape[axis] = k;
  return {{call.type(0), shape}, {DataType::Int64, shape}};
}

void evaluate_top_k(const Call& call, std::span<Tensor> outputs) {
  const Tensor& input = call.tensor(0);
  const size_t axis = call.axis(-1);
  const int64_t k = outputs[0].shape()[axis];
  const int64_t stride = row_major_strides(input.shape())[axis];
  const double sign = call.node.get_flag("largest", true) ? -1 : 1;

  // Ties go to the lower index, and NaN counts as the largest.
  std::vector<std::pair<double, int64_t>> ranked(k);
  for_each_group(input.shape(), {axis}, [&](const auto& members, int64_t group) {
    const auto entry = [&](int64_t i) {
      const double x = input.real(members[i]);
      return std::pair(sign * (std::isnan(x) ? INFINITY : x), i);
    };
    std::ranges::partial_sort_copy(std::views::iota(int64_t{0}, input.shape()[axis]) | std::views::transform(entry),
                                   ranked);
    for (int64_t i = 0; i < k; ++i) {
      const int64_t at = (group / stride * k + i) * stride + group % stride;
      outputs[0].copy_element(at, input, members[ranked[i].second]);
      if (outputs.size() > 1) outputs[1].set_integer(at, ranked[i].second);
    }
  });
}

}  // namespace

int64_t resolve_index(int64_t index, int64_t length) {
  if (index < -length || index >= length) invalid("the index {} is out of range for an axis of {}", index, length);
  return index < 0 ? index + length : index;
}

ScalarOp scatter_op(const Node& node) {
  const std::string reduction = node.get_string("reduction", "none");
  if (reduction == "none") return ScalarOp::Identity;
  if (reduction == "add") return ScalarOp::Add;
  if (reduction == "mul") return ScalarOp::Mul;
  if (reduction == "max") return ScalarOp::Max;
  if (reduction == "min") return ScalarOp::Min;
  invalid("'reduction' is '{}', which ONNX does not define", reduction);
}

std::vector<OpDefinition> indexing_ops() {
  return {
      {"Gather", 2, 2, infer_gather, evaluate_gather},
      {"GatherElements", 2, 2, infer_gather_elements, evaluate_indexed_gather},
      {"GatherND", 2, 2, infer_gather_nd, evaluate_indexed_gather},
      {"ScatterElements", 3, 3, infer_scatter, evaluate_scatter},
      {"ScatterND", 3, 3, infer_scatter, evaluate_scatter},
      {"TopK", 2, 2, infer_top_k, evaluate_top_k},
  };
}

}  // namespace tandem
