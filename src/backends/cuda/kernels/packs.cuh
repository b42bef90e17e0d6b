#pragma once

#include <cuda_fp16.h>

#include <type_traits>

#include "backends/cuda/kernels/indexing.h"
#include "graph/ops/scalar.h"

// Moving packs of float32, float16 or steps of int8 between memory and registers, and computing on them.
namespace tandem::cuda {

template <int kWidth>
using Floats = std::array<float, kWidth>;

/// Held as words: the compiler would give each narrow element a register, and take every load and store apart.
template <class T, int kWidth>
struct alignas(sizeof(T) * kWidth < kMaxPackBytes ? sizeof(T) * kWidth : kMaxPackBytes) Pack {
  using Elements = std::array<T, kWidth>;
  using Word =
      std::conditional_t<sizeof(Elements) >= 4, uint32_t, std::conditional_t<sizeof(Elements) == 2, uint16_t, uint8_t>>;
  static constexpr int kWords = sizeof(Elements) / sizeof(Word);

  Word words[kWords];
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

// The instruction that converts a byte to a float runs at an eighth of the speed of arithmetic. In a float of this size
// the last bit counts ones, so the byte can be moved into place instead.
inline constexpr float kOnesInLastBit = 0x1.8p23F;

template <class T, int kWidth>
__device__ Floats<kWidth> widen(const Pack<T, kWidth>& pack) {
  Floats<kWidth> values;
  if constexpr (std::is_same_v<T, int8_t>) {
    for (int i = 0; i < kWidth; ++i) {
      const uint32_t biased =
          __byte_perm(pack.words[i / 4] ^ 0x80808080, __float_as_uint(kOnesInLastBit), 0x7650 + i % 4);
      values[i] = __uint_as_float(biased) - (kOnesInLastBit + 128);
    }
  } else {
    const auto elements = as_bits<std::array<T, kWidth>>(pack);
    for (int i = 0; i < kWidth; ++i) values[i] = elements[i];
  }
  return values;
}

/// Rounds to an operand's steps. It multiplies where the definition divides, which differs by less than a sum's own
/// rounding errors.
template <size_t kWidth>
__device__ Pack<int8_t, kWidth> quantize(const Operand& operand, const std::array<float, kWidth>& values) {
  std::array<uint32_t, (kWidth + 3) / 4> words{};
  const auto whole = [&](int i) { return i < kWidth ? __float2int_rn(values[i] * operand.steps_per_unit) : 0; };
#pragma unroll
  for (int i = (kWidth - 1) / 2 * 2; i >= 0; i -= 2) {
    // Shifts the word up, and puts two more below. With the rounding, that is one instruction.
    asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, %0;" : "+r"(words[i / 4]) : "r"(whole(i + 1)), "r"(whole(i)));
  }
  Pack<int8_t, kWidth> pack;
  for (int i = 0; i < words.size(); ++i) pack.words[i] = words[i];
  return pack;
}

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
  if constexpr (std::is_same_v<T, float>) {
    pack = as_bits<Pack<T, kWidth>>(values);
  } else if constexpr (kWidth == 1) {
    pack.words[0] = __half_as_ushort(__float2half_rn(values[0]));
  } else {
    for (int i = 0; i < kWidth / 2; ++i)
      pack.words[i] = as_bits<uint32_t>(__floats2half2_rn(values[2 * i], values[2 * i + 1]));
  }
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
__device__ void store_packed(const Operand& operand, int offset, const Floats<kWidth>& values) {
  if (operand.type == DataType::Float16) {
    store_pack<half, kWidth>(operand.data, offset, values);
  } else if (operand.type == DataType::Float32) {
    store_pack<float, kWidth>(operand.data, offset, values);
  } else {
    pack_at<int8_t, kWidth>(operand.data, offset) = quantize(operand, values);
  }
}

/// Steps of int8 are found exactly as their definition says.
template <int kWidth>
__device__ void store(Operand operand, int offset, Floats<kWidth> values) {
  if (operand.type == DataType::Int8) {
    for (float& value : values) {
      value /= operand.scale;
      if (!operand.ties_to_even) value = round_to_int8(value, 1);
    }
  }
  operand.steps_per_unit = 1;
  if (operand.is_packed) return store_packed<kWidth>(operand, offset, values);
#pragma unroll
  for (int i = 0; i < kWidth; ++i) store_packed<1>(operand, offset + i * operand.step, {values[i]});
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
