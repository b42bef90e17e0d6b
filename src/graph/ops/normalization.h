#pragma once

#include "graph/op.h"

namespace tandem {

/// Set to 1 on a Softmax or LogSoftmax from before opset 13, which spans all axes from `axis` on.
inline constexpr std::string_view kSpansTrailingAxes = "spans_trailing_axes";

inline constexpr float kDefaultEpsilon = 1e-5F;

/// The axes over which a Softmax or LogSoftmax sums.
std::vector<size_t> softmax_axes(const Call& call);

/// Instance, group and layer normalization are one computation: seen with the shape `grouped`, the input is brought
/// to mean 0 and variance 1 over `axes`; then it is scaled and shifted.
struct Standardization {
  Shape grouped;
  std::vector<size_t> axes;
  float epsilon;
};

Standardization standardization_of(const Call& call);
/// The shape under which the scale (input 1) or the shift (input 2) broadcasts against `grouped`.
Shape parameter_shape(const Call& call, size_t input);

/// y = x * scale + shift, with one entry per channel.
struct ChannelAffine {
  std::vector<float> scale;
  std::vector<float> shift;
};

/// Whether it takes its statistics from its input, which tandem can check but not run.
bool is_training(const Node& batch_norm);
/// Throws if it does.
void require_evaluation_mode(const Node& batch_norm);

/// What a BatchNormalization computes, if its statistics are constant.
std::optional<ChannelAffine> batch_norm_affine(const Call& call);

}  // namespace tandem
