#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "backends/cpu/routines.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

// The compiler's generic vectors, at the width of the instruction set that this file is being compiled for.
namespace tandem::cpu::TANDEM_INSTRUCTIONS {

#ifdef __AVX512F__
inline constexpr int kLanes = 16;
#elif defined(__AVX2__)
inline constexpr int kLanes = 8;
#else
inline constexpr int kLanes = 4;
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr int kRegisters = 32;
#else
inline constexpr int kRegisters = 16;
#endif

using Vector = float __attribute__((vector_size(kLanes * sizeof(float))));
using Integers = int32_t __attribute__((vector_size(kLanes * sizeof(float))));

#define TANDEM_INLINE [[gnu::always_inline]] inline

/// Calls `step(i)` for each i below `count`, with i a constant, so that arrays of vectors stay in registers.
template <int count, class Step>
TANDEM_INLINE void unrolled(const Step& step) {
  [&]<int... i>(std::integer_sequence<int, i...>) __attribute__((always_inline)) {
    (step(std::integral_constant<int, i>()), ...);
  }(std::make_integer_sequence<int, count>());
}

TANDEM_INLINE Vector splat(float value) { return value - Vector{}; }

/// Lane i of the result is lane `source(i)` of `a` followed by `b`.
template <class Source>
TANDEM_INLINE Vector shuffle(Vector a, Vector b, Source /*source*/) {
  return [&]<int... i>(std::integer_sequence<int, i...>) {
    return __builtin_shufflevector(a, b, Source()(i)...);
  }(std::make_integer_sequence<int, kLanes>());
}

TANDEM_INLINE Integers lane_numbers() {
  return []<int... i>(std::integer_sequence<int, i...>) {
    return Integers{i...};
  }(std::make_integer_sequence<int, kLanes>());
}

/// As in ONNX, NaN passes through, and `high` wins where the bounds cross.
TANDEM_INLINE Vector clamp(Vector x, Vector low, Vector high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

/// All the lanes of a vector.
struct Whole {
  static Vector load(const float* from) {
    Vector value;
    std::memcpy(&value, from, sizeof value);
    return value;
  }
  static void store(float* to, Vector value) { std::memcpy(to, &value, sizeof value); }
  static Vector select(Vector value, Vector /*elsewhere*/) { return value; }
};

/// The first lanes of a vector. Memory past them is not touched, and loads as 0.
class Part {
 public:
  explicit Part(int64_t count) : count_(static_cast<int>(std::clamp<int64_t>(count, 0, kLanes))) {}

  Vector select(Vector value, Vector elsewhere) const { return lane_numbers() < count_ ? value : elsewhere; }

#ifdef __AVX512F__
  Vector load(const float* from) const { return _mm512_maskz_loadu_ps(mask(), from); }
  void store(float* to, Vector value) const { _mm512_mask_storeu_ps(to, mask(), value); }

 private:
  __mmask16 mask() const { return static_cast<__mmask16>((1U << count_) - 1); }
#else
  Vector load(const float* from) const {
#ifdef __AVX2__
    return _mm256_maskload_ps(from, reinterpret_cast<__m256i>(lane_numbers() < count_));
#else
    if (count_ == kLanes) return Whole::load(from);
    return Vector{count_ > 0 ? from[0] : 0, count_ > 1 ? from[1] : 0, count_ > 2 ? from[2] : 0, 0};
#endif
  }

  /// In halves, because AVX2's masked store is slow on AMD's processors.
  void store(float* to, Vector value) const {
    if (count_ == kLanes) {
      Whole::store(to, value);
    } else {
      store_pieces<kLanes / 2>(to, value);
    }
  }

 private:
  template <int piece>
  void store_pieces(float* to, Vector value) const {
    if ((count_ & piece) != 0) {
      std::memcpy(to, &value, piece * sizeof(float));
      to += piece;
      value = shuffle(value, value, [](int i) { return (i + piece) % kLanes; });
    }
    if constexpr (piece > 1) store_pieces<piece / 2>(to, value);
  }
#endif

  int count_;
};

/// Calls `visit(at, lanes)` for the vectors that cover `count` floats; `lanes` is Whole, or a Part for the last.
template <class Visit>
TANDEM_INLINE void for_each_vector(int64_t count, const Visit& visit) {
  int64_t at = 0;
  for (; at + kLanes <= count; at += kLanes) visit(at, Whole());
  if (at < count) visit(at, Part(count - at));
}

/// Adds the residual to one vector of a pixel's sums, and bounds and stores them.
template <class Lanes>
TANDEM_INLINE void deliver(const Destination& to, int64_t pixel, int64_t channel, Lanes lanes, Vector sums) {
  if (to.residual) sums += lanes.load(to.residual + pixel * to.residual_step + channel);
  lanes.store(to.output + pixel * to.output_step + channel, clamp(sums, splat(to.low), splat(to.high)));
}

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
