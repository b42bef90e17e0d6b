#pragma once

#include <cuda_fp16.h>

#include <type_traits>

#include "backends/cuda/kernels/indexing.h"
#include "graph/ops/scalar.h"

// Moving packs of float32, float16 or steps of int8 between memory and registers, and computing on them.
namespace tandem::cuda {

template <int kWidth>
using Floats = std::array<float, kWidth>;

template <class T, int kWidth>
struct alignas(sizeof(T) * kWidth < kMaxPackBytes ? sizeof(T) * kWidth : kMaxPackBytes) Pack {
  T elements[kWidth];
};

/// Calls `visit.operator()<kWidth>()` for a `width` that is a power of two.
template <int kMaxWidth, class Visit>
void with_width(int width, const Visit& visit) {
  if constexpr (kMaxWidth > 1) {
    if (width < kMaxWidth) return with_width<kMaxWidth / 2>(width, visit);
  }
  visit.template operator()<kMaxWidth>();
}

/// Calls `visit.operator()<T, kWidth>()`.
template <class Visit>
void with_pack(DataType type, int width, const Visit& visit) {
  if (type == DataType::Float16) {
    with_width<kMaxPackWidth>(width, [&]<int kWidth> { visit.template operator()<half, kWidth>(); });
  } else {
    with_width<kMaxPackBytes / sizeof(float)>(width, [&]<int kWidth> { visit.template operator()<float, kWidth>(); });
  }
}

/// As `with_pack`, and for int8 too. Eight of those fill as many registers as eight halves do.
template <class Visit>
void with_any_pack(DataType type, int width, const Visit& visit) {
  if (type != DataType::Int8) return with_pack(type, width, visit);
  with_width<kMaxPackWidth>(width, [&]<int kWidth> { visit.template operator()<int8_t, kWidth>(); });
}

template <class T, int kWidth>
__device__ Pack<T, kWidth>& pack_at(const void* data, int offset) {
  return *reinterpret_cast<Pack<T, kWidth>*>(static_cast<T*>(const_cast<void*>(data)) + offset);
}

template <class To, class From>
__device__ To as_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// The instructions that convert between bytes and floats run at an eighth of the speed of arithmetic. In a float of
// this size the last bit counts ones, so an addition rounds to a whole number and leaves it in the low byte.
inline constexpr float kOnesInLastBit = 0x1.8p23F;

template <class T, int kWidth>
__device__ Floats<kWidth> widen(const Pack<T, kWidth>& pack) {
  Floats<kWidth> values;
  if constexpr (std::is_same_v<T, int8_t> && kWidth >= 4) {
    const auto words = as_bits<std::array<uint32_t, kWidth / 4>>(pack);
    for (int i = 0; i < kWidth; ++i) {
      const uint32_t biased = __byte_perm(words[i / 4] ^ 0x80808080, __float_as_uint(kOnesInLastBit), 0x7650 + i % 4);
      values[i] = __uint_as_float(biased) - (kOnesInLastBit + 128);
    }
  } else {
    for (int i = 0; i < kWidth; ++i) values[i] = pack.elements[i];
  }
  return values;
}

/// Rounds sums to an operand's steps. It multiplies where the definition divides, which differs by less than the sums'
/// own rounding errors.
class Quantizer {
 public:
  /// Also clamps to the bounds.
  __device__ explicit Quantizer(const Operand& operand, float low = -INFINITY, float high = INFINITY) {
    low_ = std::fmin(std::fmax(low, -128 * operand.scale), 127 * operand.scale);
    high_ = std::fmax(std::fmin(high, 127 * operand.scale), -128 * operand.scale);
    // One more in the last place moves a tie away from zero.
    factor_ = __int_as_float(__float_as_int(operand.inverse_scale) + (operand.ties_to_even ? 0 : 1));
  }

  template <size_t kWidth>
  __device__ Pack<int8_t, kWidth> operator()(const std::array<float, kWidth>& values) const {
    if constexpr (kWidth >= 4) {
      std::array<uint32_t, kWidth / 4> words;
      const auto pair = [&](int i) { return __byte_perm(in_low_byte(values[i]), in_low_byte(values[i + 1]), 0x40); };
      for (int i = 0; i < kWidth / 4; ++i) words[i] = __byte_perm(pair(4 * i), pair(4 * i + 2), 0x5410);
      return as_bits<Pack<int8_t, kWidth>>(words);
    } else {
      Pack<int8_t, kWidth> pack;
      for (int i = 0; i < kWidth; ++i) pack.elements[i] = static_cast<int8_t>(in_low_byte(values[i]));
      return pack;
    }
  }

 private:
  __device__ uint32_t in_low_byte(float x) const {
    return __float_as_uint(std::fma(std::fmin(std::fmax(x, low_), high_), factor_, kOnesInLastBit));
  }

  float low_;
  float high_;
  float factor_;
};

/// Gives zeros, without touching memory, unless `wanted`.
template <class T, int kWidth>
__device__ Pack<T, kWidth> load_raw(const void* data, int offset, bool wanted = true) {
  Pack<T, kWidth> pack{};
  if (wanted) pack = pack_at<T, kWidth>(data, offset);
  return pack;
}

template <class T, int kWidth>
__device__ Floats<kWidth> load_pack(const void* data, int offset, bool wanted = true) {
  return widen(load_raw<T, kWidth>(data, offset, wanted));
}

template <class T, int kWidth>
__device__ void store_pack(void* data, int offset, const Floats<kWidth>& values) {
  Pack<T, kWidth> pack;
  for (int i = 0; i < kWidth; ++i) pack.elements[i] = values[i];
  pack_at<T, kWidth>(data, offset) = pack;
}

// All threads take the same branch on an operand's type, so it costs little and saves a kernel for each mix of types.

template <int kWidth>
__device__ Floats<kWidth> load_packed(const Operand& operand, int offset) {
  if (operand.type == DataType::Float16) return load_pack<half, kWidth>(operand.data, offset);
  if (operand.type == DataType::Float32) return load_pack<float, kWidth>(operand.data, offset);
  Floats<kWidth> values = load_pack<int8_t, kWidth>(operand.data, offset);
  for (float& value : values) value *= operand.scale;
  return values;
}

template <int kWidth>
__device__ Floats<kWidth> load(const Operand& operand, int offset) {
  if (kWidth == 1 || operand.is_packed) return load_packed<kWidth>(operand, offset);
  Floats<kWidth> values;
  const auto gather = [&]<class T>(const T* data, float scale) {
    for (int i = 0; i < kWidth; ++i) values[i] = static_cast<float>(data[offset + i * operand.step]) * scale;
  };
  if (operand.type == DataType::Float16) {
    gather(static_cast<const half*>(operand.data), 1);
  } else if (operand.type == DataType::Float32) {
    gather(static_cast<const float*>(operand.data), 1);
  } else {
    gather(static_cast<const int8_t*>(operand.data), operand.scale);
  }
  return values;
}

template <int kWidth>
__device__ void store_floating(const Operand& operand, int offset, const Floats<kWidth>& values) {
  if (operand.type == DataType::Float16) {
    store_pack<half, kWidth>(operand.data, offset, values);
  } else {
    store_pack<float, kWidth>(operand.data, offset, values);
  }
}

/// The operand must be packed. Steps of int8 are found exactly as their definition says.
template <int kWidth>
__device__ void store(const Operand& operand, int offset, Floats<kWidth> values) {
  if (operand.type != DataType::Int8) return store_floating<kWidth>(operand, offset, values);
  for (float& value : values) {
    value /= operand.scale;
    if (!operand.ties_to_even) value = round_to_int8(value, 1);
  }
  pack_at<int8_t, kWidth>(operand.data, offset) = Quantizer({.ties_to_even = true})(values);
}

/// If `function` is one of `kOps`, leaves its results in `a` and returns true. The op is tested once for the pack.
template <int kWidth, ScalarOp... kOps>
__device__ __forceinline__ bool apply_one_of(ScalarFunction function, Floats<kWidth>& a, const Floats<kWidth>& b = {},
                                             const Floats<kWidth>& c = {}) {
  const auto apply_if = [&](auto op) {
    if (function.op != op.value) return false;
    for (int i = 0; i < kWidth; ++i) a[i] = apply({op.value, function.alpha, function.beta}, a[i], b[i], c[i]);
    return true;
  };
  return (apply_if(std::integral_constant<ScalarOp, kOps>{}) || ...);
}

}  // namespace tandem::cuda
