#pragma once

#include <numbers>

#include "backends/cpu/simd/vector.h"

// Elementary functions of vectors, right to a few units in the last place. NaN passes through all of them.
namespace tandem::cpu::TANDEM_INSTRUCTIONS {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr int32_t kSignBit = std::numeric_limits<int32_t>::min();
inline constexpr int kFractionBits = 23;
inline constexpr int kExponentBias = 127;

TANDEM_INLINE Integers bits_of(Vector x) { return reinterpret_cast<Integers>(x); }
TANDEM_INLINE Vector from_bits(Integers bits) { return reinterpret_cast<Vector>(bits); }
TANDEM_INLINE Vector abs(Vector x) { return from_bits(bits_of(x) & ~kSignBit); }
TANDEM_INLINE Vector with_sign_of(Vector sign, Vector size) {
  return from_bits(bits_of(size) | (bits_of(sign) & kSignBit));
}

// NOLINTBEGIN(misc-redundant-expression): only NaN differs from itself.
TANDEM_INLINE Vector max(Vector a, Vector b) { return ((a < b) | (b != b)) ? b : a; }
TANDEM_INLINE Vector min(Vector a, Vector b) { return ((a > b) | (b != b)) ? b : a; }
// NOLINTEND(misc-redundant-expression)

/// For what the processor has an instruction, which the compiler finds.
template <class Function>
TANDEM_INLINE Vector by_lane(Vector x, const Function& function) {
  Vector result;
#pragma omp simd
  for (int i = 0; i < kLanes; ++i) result[i] = function(x[i]);
  return result;
}

TANDEM_INLINE Vector sqrt(Vector x) {
  return by_lane(x, [](float value) { return __builtin_sqrtf(value); });
}

/// The coefficients go from the constant term up.
template <class... Higher>
TANDEM_INLINE Vector polynomial(Vector x, float constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return splat(constant);
  } else {
    return polynomial(x, higher...) * x + constant;
  }
}

/// exp(x) is 2 to the `exponent`, times 1 + `excess`.
struct Exponential {
  Integers exponent;
  Vector excess;

  explicit Exponential(Vector x) {
    constexpr float kRounder = 1.5F * (1 << kFractionBits);  // Adding it leaves a whole number in the low bits.
    constexpr float kLn2Head = 355.0F / 512;                 // Short enough for an exact product.
    constexpr auto kLn2Tail = static_cast<float>(std::numbers::ln2 - kLn2Head);
    const Vector rounded = x * std::numbers::log2e_v<float> + kRounder;
    const Vector whole = rounded - kRounder;
    const Vector rest = x - whole * kLn2Head - whole * kLn2Tail;
    exponent = bits_of(rounded) - bits_of(splat(kRounder));
    excess = rest * polynomial(rest, 1, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720);
  }
};

TANDEM_INLINE Vector power_of_two(Integers exponent) { return from_bits((exponent + kExponentBias) << kFractionBits); }

/// The exponents past these give 0 and infinity, a little early.
TANDEM_INLINE Vector within_exponents(Vector x) { return clamp(x, splat(-88), splat(89)); }

TANDEM_INLINE Vector exp(Vector x) {
  const Exponential parts(clamp(x, splat(-110), splat(90)));
  // In two factors, because one cannot reach the ends of the range.
  const Integers half = parts.exponent >> 1;
  return (parts.excess + 1) * power_of_two(half) * power_of_two(parts.exponent - half);
}

/// Cheaper, for a term of a sum with 1: it is 0 below -87.7 and infinite above 88.4.
TANDEM_INLINE Vector exp_of_moderate(Vector x) {
  const Exponential parts(within_exponents(x));
  return (parts.excess + 1) * power_of_two(parts.exponent);
}

/// For x up to 88.
TANDEM_INLINE Vector expm1(Vector x) {
  const Exponential parts(within_exponents(x));
  const Vector scale = power_of_two(parts.exponent);
  return parts.excess * scale + (scale - 1);
}

/// log((1 + s) / (1 - s)), for s up to 1/3.
TANDEM_INLINE Vector twice_atanh(Vector s) {
  return s * polynomial(s * s, 2, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9, 2.0F / 11, 2.0F / 13);
}

TANDEM_INLINE Vector log(Vector x) {
  const auto is_tiny = x < std::numeric_limits<float>::min();
  const Vector normal = is_tiny ? x * float{1 << kFractionBits} : x;
  const Integers magnitude = bits_of(abs(normal));
  const Integers exponent = (magnitude - bits_of(splat(std::numbers::sqrt2_v<float> / 2))) >> kFractionBits;
  const Vector near_one = from_bits(magnitude - (exponent << kFractionBits));
  const Vector twos = __builtin_convertvector(is_tiny ? exponent - kFractionBits : exponent, Vector);
  Vector result = twos * std::numbers::ln2_v<float> + twice_atanh((near_one - 1) / (near_one + 1));
  result = x < kInfinity ? result : x;
  result = x == 0 ? splat(-kInfinity) : result;
  return x < 0 ? splat(std::numeric_limits<float>::quiet_NaN()) : result;
}

/// x * sigmoid(gate).
TANDEM_INLINE Vector gated(Vector x, Vector gate) { return x / (1 + exp_of_moderate(-gate)); }

TANDEM_INLINE Vector tanh(Vector x) {
  const Vector excess = expm1(-2 * abs(x));
  return with_sign_of(x, abs(excess / (excess + 2)));
}

TANDEM_INLINE Vector softplus(Vector x) {
  const Vector small = exp_of_moderate(-abs(x));
  return (x > 0 ? x : 0) + twice_atanh(small / (small + 2));
}

/// tanh(log(1 + e)) is n / (n + 2), with n = e * (e + 2).
TANDEM_INLINE Vector mish(Vector x) {
  const Vector e = exp_of_moderate(x > 20 ? splat(20) : x);
  const Vector n = e * (e + 2);
  return x * (n / (n + 2));
}

/// 1 - erf(|x|) to within 2e-7, by formula 7.1.26 of Abramowitz and Stegun.
TANDEM_INLINE Vector erf_tail(Vector x) {
  const Vector t = 1 / (1 + 0.3275911F * abs(x));
  return t * polynomial(t, 0.254829592F, -0.284496736F, 1.421413741F, -1.453152027F, 1.061405429F) *
         exp_of_moderate(-x * x);
}

/// Near 0 the tail cancels, and the Taylor series takes over.
TANDEM_INLINE Vector erf(Vector x) {
  const Vector series = x * (2 * std::numbers::inv_sqrtpi_v<float>)*polynomial(x * x, 1, -1.0F / 3, 1.0F / 10,
                                                                               -1.0F / 42, 1.0F / 216, -1.0F / 1320);
  return abs(x) < 0.5F ? series : with_sign_of(x, 1 - erf_tail(x));
}

TANDEM_INLINE Vector gelu(Vector x) {
  const Vector half_tail = 0.5F * erf_tail(x * (std::numbers::sqrt2_v<float> / 2));
  return x * (x < 0 ? half_tail : 1 - half_tail);
}

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
