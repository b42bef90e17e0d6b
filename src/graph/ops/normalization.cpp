#include "graph/ops/normalization.h"

#include <algorithm>
#include <cmath>

#include "graph/ops/families.h"
#include "graph/ops/reduction.h"

namespace tandem {
namespace {

std::vector<Value> infer_softmax(const Call& call) {
  softmax_axes(call);
  return like_first_input(call);
}

void evaluate_softmax(const Call& call, std::span<Tensor> outputs) {
  const Tensor& input = call.tensor(0);
  const bool logarithm = call.node.is("LogSoftmax");
  for_each_group(input.shape(), softmax_axes(call), [&](const auto& members, int64_t) {
    double largest = -INFINITY;
    for (const int64_t at : members) largest = std::max(largest, input.real(at));
    double sum = 0;
    for (const int64_t at : members) sum += std::exp(input.real(at) - largest);
    for (const int64_t at : members) {
      const double shifted = input.real(at) - largest;
      outputs[0].set_real(at, logarithm ? shifted - std::log(sum) : std::exp(shifted) / sum);
    }
  });
}

/// The mean and the variance of the elements at these positions.
std::pair<double, double> moments(const Tensor& input, const auto& members) {
  const auto count = static_cast<double>(members.size());
  double mean = 0;
  for (const int64_t at : members) mean += input.real(at) / count;
  double variance = 0;
  for (const int64_t at : members) variance += std::pow(input.real(at) - mean, 2) / count;
  return {mean, variance};
}

void require_one_per_channel(const Call& call) {
  call.require_rank(0, 2);
  for (size_t input = 1; input < call.input_count(); ++input) {
    if (!may_equal(call.shape(input), {call.shape(0)[1]}) || !may_equal(call.shape(input), call.shape(1))) {
      invalid("input {} is {}, but {} needs one value per channel", input, to_string(call.shape(input)),
              to_string(call.shape(0)));
    }
  }
}

std::vector<Value> infer_batch_norm(const Call& call) {
  require_one_per_channel(call);
  // Training adds running and saved statistics, each like the mean.
  std::vector<Value> results = like_first_input(call);
  results.resize(5, {call.type(3), call.shape(3)});
  return results;
}

/// Engines refuse training mode, but it is also how weight standardization is exported, and that must fold.
void take_batch_statistics(const Call& call, std::span<Tensor> outputs, std::vector<double>& means,
                           std::vector<double>& variances) {
  if (outputs.size() > 3) refuse("it saves its statistics. Export the model in evaluation mode.");
  const Tensor& input = call.tensor(0);
  const double momentum = call.node.get_float("momentum", 0.9F);
  std::vector<size_t> others = axes_between(0, input.rank());
  std::erase(others, 1);
  for_each_group(input.shape(), others, [&](const auto& members, int64_t channel) {
    const auto [mean, variance] = moments(input, members);
    if (outputs.size() > 1) outputs[1].set_real(channel, std::lerp(mean, means[channel], momentum));
    if (outputs.size() > 2) outputs[2].set_real(channel, std::lerp(variance, variances[channel], momentum));
    means[channel] = mean;
    variances[channel] = variance;
  });
}

void evaluate_batch_norm(const Call& call, std::span<Tensor> outputs) {
  std::vector<double> means(call.shape(0)[1]);
  std::vector<double> variances(means.size());
  for (size_t channel = 0; channel < means.size(); ++channel) {
    means[channel] = call.tensor(3).real(static_cast<int64_t>(channel));
    variances[channel] = call.tensor(4).real(static_cast<int64_t>(channel));
  }
  if (is_training(call.node)) take_batch_statistics(call, outputs, means, variances);
  const double epsilon = call.node.get_float("epsilon", kDefaultEpsilon);
  for_each_index(call.shape(0), [&](const Shape& index, int64_t at) {
    const double standardized = (call.tensor(0).real(at) - means[index[1]]) / std::sqrt(variances[index[1]] + epsilon);
    outputs[0].set_real(at, standardized * call.tensor(1).real(index[1]) + call.tensor(2).real(index[1]));
  });
}

std::vector<Value> infer_standardization(const Call& call) {
  const Standardization standardization = standardization_of(call);
  for (size_t input = 1; input < call.input_count(); ++input) {
    if (call.has(input) &&
        !may_equal(broadcast(standardization.grouped, parameter_shape(call, input)), standardization.grouped)) {
      invalid("input {} is {}, which does not fit {}", input, to_string(call.shape(input)), to_string(call.shape(0)));
    }
  }
  if (!call.node.is("LayerNormalization")) return like_first_input(call);
  const Value statistic{DataType::Float32, collapsed(standardization.grouped, standardization.axes)};
  return {like_first_input(call)[0], statistic, statistic};
}

void evaluate_standardization(const Call& call, std::span<Tensor> outputs) {
  const auto [grouped, axes, epsilon] = standardization_of(call);
  const Tensor& input = call.tensor(0);
  for_each_group(grouped, axes, [&](const auto& members, int64_t group) {
    const auto [mean, variance] = moments(input, members);
    const double inverse_deviation = 1 / std::sqrt(variance + epsilon);
    for (const int64_t at : members) outputs[0].set_real(at, (input.real(at) - mean) * inverse_deviation);
    if (outputs.size() > 1) outputs[1].set_real(group, mean);
    if (outputs.size() > 2) outputs[2].set_real(group, inverse_deviation);
  });

  const Shape scale_strides = broadcast_strides(parameter_shape(call, 1), grouped.size());
  const Shape shift_strides = broadcast_strides(parameter_shape(call, call.has(2) ? 2 : 1), grouped.size());
  for_each_index(grouped, [&](const Shape& index, int64_t at) {
    const double shift = call.has(2) ? call.tensor(2).real(offset_of(index, shift_strides)) : 0;
    outputs[0].set_real(at, outputs[0].real(at) * call.tensor(1).real(offset_of(index, scale_strides)) + shift);
  });
}

std::vector<Value> infer_lp_normalization(const Call& call) {
  call.axis(-1);
  const int64_t order = call.node.get_int("p", 2);
  if (order != 1 && order != 2) invalid("'p' is {}, but must be 1 or 2", order);
  return like_first_input(call);
}

void evaluate_lp_normalization(const Call& call, std::span<Tensor> outputs) {
  const Tensor& input = call.tensor(0);
  const auto order = static_cast<double>(call.node.get_int("p", 2));
  for_each_group(input.shape(), {call.axis(-1)}, [&](const auto& members, int64_t) {
    double sum = 0;
    for (const int64_t at : members) sum += std::pow(std::abs(input.real(at)), order);
    const double norm = std::pow(sum, 1 / order);
    for (const int64_t at : members) outputs[0].set_real(at, norm == 0 ? 0 : input.real(at) / norm);
  });
}

std::vector<Value> infer_local_response(const Call& call) {
  call.require_rank(0, 3);
  const int64_t size = call.node.get<int64_t>("size");
  if (size < 1 || size > limits::kWindow) invalid("'size' is {}", size);
  return like_first_input(call);
}

void evaluate_local_response(const Call& call, std::span<Tensor> outputs) {
  const Tensor& input = call.tensor(0);
  const int64_t size = call.node.get<int64_t>("size");
  const double alpha = call.node.get_float("alpha", 1e-4F) / static_cast<double>(size);
  const double beta = call.node.get_float("beta", 0.75F);
  const double bias = call.node.get_float("bias", 1);
  for_each_group(input.shape(), {1}, [&](const auto& channels, int64_t) {
    for (int64_t c = 0; c < std::ssize(channels); ++c) {
      double sum = 0;
      const int64_t last = std::min(c + size / 2, std::ssize(channels) - 1);
      for (int64_t i = std::max<int64_t>(c - (size - 1) / 2, 0); i <= last; ++i)
        sum += std::pow(input.real(channels[i]), 2);
      outputs[0].set_real(channels[c], input.real(channels[c]) / std::pow(bias + alpha * sum, beta));
    }
  });
}

}  // namespace

std::vector<size_t> softmax_axes(const Call& call) {
  const size_t axis = call.axis(-1);
  return axes_between(axis, call.node.get_flag(kSpansTrailingAxes) ? call.rank(0) : axis + 1);
}

Standardization standardization_of(const Call& call) {
  const float epsilon = call.node.get_float("epsilon", kDefaultEpsilon);
  Shape shape = call.shape(0);
  if (call.node.is("LayerNormalization")) return {shape, axes_between(call.axis(-1), shape.size()), epsilon};

  call.require_rank(0, 2);
  if (call.node.is("GroupNormalization")) {
    const int64_t groups = call.node.get<int64_t>("num_groups");
    if (groups < 1 || groups > limits::kWindow || (shape[1] != kDynamic && shape[1] % groups != 0)) {
      invalid("the channels of {} cannot be split into {} groups", to_string(shape), groups);
    }
    if (shape[1] != kDynamic) shape[1] /= groups;
    shape.insert(shape.begin() + 1, groups);
  }
  return {shape, axes_between(2, shape.size()), epsilon};
}

Shape parameter_shape(const Call& call, size_t input) {
  if (call.node.is("LayerNormalization")) return call.shape(input);
  call.require_rank(input, 1, 1);
  const Shape grouped = standardization_of(call).grouped;
  const int64_t count = call.shape(input)[0];
  Shape shape(grouped.size() - 1, 1);
  shape[0] = count;
  // GroupNormalization has one value per group before opset 21, and one per channel since.
  if (call.node.is("GroupNormalization") && count != kDynamic && count % grouped[1] == 0) {
    shape[0] = grouped[1];
    shape[1] = count / grouped[1];
  }
  return shape;
}

bool is_training(const Node& batch_norm) {
  return batch_norm.get_flag("training_mode") || batch_norm.outputs.size() > 1;
}

void require_evaluation_mode(const Node& batch_norm) {
  if (is_training(batch_norm)) refuse("it is in training mode. Export the model in evaluation mode.");
}

std::optional<ChannelAffine> batch_norm_affine(const Call& call) {
  if (is_training(call.node)) return {};
  for (size_t input = 1; input <= 4; ++input) {
    if (!call.is_constant(input)) return std::nullopt;
  }
  const double epsilon = call.node.get_float("epsilon", kDefaultEpsilon);
  ChannelAffine affine;
  for (int64_t channel = 0; channel < call.tensor(1).size(); ++channel) {
    const auto parameter = [&](size_t input) { return call.tensor(input).real(channel); };
    const double scale = parameter(1) / std::sqrt(parameter(4) + epsilon);
    affine.scale.push_back(static_cast<float>(scale));
    affine.shift.push_back(static_cast<float>(parameter(2) - parameter(3) * scale));
  }
  return affine;
}

std::vector<OpDefinition> normalization_ops() {
  return {
      {"BatchNormalization", 5, 5, infer_batch_norm, evaluate_batch_norm},
      {"GroupNormalization", 3, 3, infer_standardization, evaluate_standardization},
      {"InstanceNormalization", 3, 3, infer_standardization, evaluate_standardization},
      {"LayerNormalization", 2, 3, infer_standardization, evaluate_standardization},
      {"LogSoftmax", 1, 1, infer_softmax, evaluate_softmax},
      {"LpNormalization", 1, 1, infer_lp_normalization, evaluate_lp_normalization},
      {"LRN", 1, 1, infer_local_response, evaluate_local_response},
      {"Softmax", 1, 1, infer_softmax, evaluate_softmax},
  };
}

}  // namespace tandem
