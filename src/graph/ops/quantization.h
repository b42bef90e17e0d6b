#pragma once

#include "graph/op.h"

namespace tandem {

inline bool is_q_or_dq(const Node& node) { return node.is_any_of({"QuantizeLinear", "DequantizeLinear"}); }

/// The shape under which the scale and zero point of a QuantizeLinear or DequantizeLinear broadcast against its input.
/// Throws for quantization by blocks.
Shape quantization_parameter_shape(const Call& call);

/// The least and the greatest value of the integer type that a QuantizeLinear writes.
std::pair<float, float> quantized_range(DataType type);

}  // namespace tandem
