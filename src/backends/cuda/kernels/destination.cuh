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

/// Returns whether the activation is one of the short ones, which it applies.
template <int kWidth>
__device__ bool apply_curve(ScalarFunction activation, Floats<kWidth>& values) {
  using enum ScalarOp;
  if (activation.op != Silu) return apply_one_of<kWidth, Clip, LeakyRelu, HardSwish>(activation, values);
  for (float& x : values) x = __fdividef(x, 1 + __expf(-activation.alpha * x));
  return true;
}

template <int kWidth>
__device__ void activate(ScalarFunction activation, Floats<kWidth>& values) {
  using enum ScalarOp;
  if (apply_one_of<kWidth, Identity, Relu>(activation, values) || apply_curve<kWidth>(activation, values)) return;
#pragma unroll
  for (int i = 0; i < kWidth; ++i) values[i] = activate_rare(activation, values[i]);
}

/// To a plain destination's type and bounds. Clamping comes last, when one instruction takes several elements.
template <class T, size_t kWidth>
__device__ Pack<T, kWidth> narrow(const Destination& destination, const std::array<float, kWidth>& values) {
  Pack<T, kWidth> pack;
  if constexpr (std::is_same_v<T, int8_t>) {
    static_assert(kWidth <= 4);
    pack = quantize(destination.output.elements, values);
    // The first selector spreads each byte's sign over the byte, and the second gives zeros.
    uint32_t negatives;
    asm("prmt.b32 %0, %1, 0, %2;"
        : "=r"(negatives)
        : "r"(uint32_t{pack.words[0]}), "r"(destination.low == 0 ? 0xBA98 : 0x4444));
    pack.words[0] &= ~negatives;
  } else if constexpr (std::is_same_v<T, half>) {
    for (int i = 0; i < kWidth / 2; ++i) {
      const half2 pair = __floats2half2_rn(values[2 * i], values[2 * i + 1]);
      pack.words[i] = as_bits<uint32_t>(
          __hmin2_nan(__hmax2_nan(pair, __float2half2_rn(destination.low)), __float2half2_rn(destination.high)));
    }
  } else {
    for (int i = 0; i < kWidth; ++i)
      pack.words[i] = __float_as_uint(scalar::clamp(values[i], destination.low, destination.high));
  }
  return pack;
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
  store_packed<kWidth>(destination.output.elements, offset_in(destination.output), sums);
}

}  // namespace tandem::cuda
