#pragma once

#include "backends/view.h"
#include "graph/graph.h"
#include "graph/layer.h"
#include "graph/op.h"

// Finds what can be held and multiplied in int8. That follows from the numbers, whether they came from a calibration
// cache, the DLA's rounding or Q/DQ nodes.
namespace tandem {

using Quantizations = std::unordered_map<std::string, Quantization>;

/// For a QuantizeLinear or DequantizeLinear to or from int8, with one constant scale and no zero point.
std::optional<Quantization> symmetric_quantization(const Call& call);
std::optional<Quantization> quantization_of(ScalarFunction rounding);

/// The values that may be written in int8 at once: their own layer rounds them, or all their readers do, and alike.
Quantizations wanted_quantizations(const Graph& graph, const std::vector<Layer>& layers);

struct Int8Weights {
  Tensor steps;  ///< A row for each channel.
  std::vector<float> scales;
};

/// Empty unless the float32 weights at each position on `axis` are whole numbers of some step, which int8 can count.
std::optional<Int8Weights> as_int8(const Tensor& weights, size_t axis);

}  // namespace tandem
