#pragma once

#include <utility>

#include "backends/cuda/kernels/destination.h"
#include "backends/cuda/kernels/indexing.cuh"
#include "backends/cuda/kernels/packs.cuh"

namespace tandem::cuda {

template <size_t... kOps>
__device__ float apply_activation(ScalarFunction activation, float x, std::index_sequence<kOps...> /*every_op*/) {
  Floats<1> value{x};
  // The other ops are compiled out.
  (void)((is_activation(ScalarOp{kOps}) && apply_one_of<1, ScalarOp{kOps}>(activation, value)) || ...);
  return value[0];
}

/// Out of line, for the activations that are too long to repeat for each element of a pack.
static __device__ __noinline__ float activate_rare(ScalarFunction activation, float x) {
  return apply_activation(activation, x, std::make_index_sequence<kScalarOpCount>{});
}

template <int kWidth>
__device__ void activate(ScalarFunction activation, Floats<kWidth>& values) {
  using enum ScalarOp;
  if (apply_one_of<kWidth, Identity, Relu, Clip, LeakyRelu, HardSwish>(activation, values)) return;
  if (activation.op == Silu) {
    for (float& x : values) x = __fdividef(x, 1 + __expf(-activation.alpha * x));
    return;
  }
#pragma unroll
  for (int i = 0; i < kWidth; ++i) values[i] = activate_rare(activation, values[i]);
}

/// Stores the sums of `kWidth` channels of a pixel.
template <int kWidth>
__device__ void finish(const Destination& destination, uint32_t pixel, int channel, Floats<kWidth> sums) {
  uint32_t image = pixel;
  const int position = peel(image, destination.pixels_per_image);
  const auto offset_in = [&](const Images& images) {
    return static_cast<int>(image) * images.image_stride + position * images.pixel_stride +
           channel * images.elements.step;
  };

  const auto bias = load_pack<float, kWidth>(destination.bias, channel, destination.bias != nullptr);
  if (destination.scales) {
    const auto scales = load_pack<float, kWidth>(destination.scales, channel);
    for (int i = 0; i < kWidth; ++i) sums[i] *= scales[i];
  }
  for (int i = 0; i < kWidth; ++i) sums[i] += bias[i];
  if (const Images& residual = destination.residual; residual.elements.data) {
    const auto addends = load_packed<kWidth>(residual.elements, offset_in(residual));
    for (int i = 0; i < kWidth; ++i) sums[i] += addends[i];
  }
  activate<kWidth>(destination.activation, sums);

  const Operand& output = destination.output.elements;
  if (output.type == DataType::Int8) {
    pack_at<int8_t, kWidth>(output.data, offset_in(destination.output)) = Quantizer(output)(sums);
  } else {
    store_floating<kWidth>(output, offset_in(destination.output), sums);
  }
}

}  // namespace tandem::cuda
