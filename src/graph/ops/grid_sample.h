#pragma once

#include "graph/ops/interpolation.h"
#include "graph/ops/scalar.h"

namespace tandem {

struct Node;

/// How a GridSample reads along one axis; shared by the reference evaluator and every back end.
struct AxisSampler {
  enum class Padding : uint8_t { Zeros, Border, Reflection };

  /// Outside the input the weight is 0, and so is the position.
  template <class Real>
  struct Tap {
    int64_t position = 0;
    Real weight = 0;
  };

  static constexpr int kMostTaps = 4;

  int width = 2;  ///< The taps: 1 for nearest, 2 for linear and 4 for cubic.
  Padding padding = Padding::Zeros;
  float margin = 0.5F;  ///< How far -1 and 1 lie outside the first and the last element.

  /// The tap number `index` of a coordinate that runs from -1 to 1 over an axis of `length`.
  template <class Real>
  TANDEM_SCALAR Tap<Real> tap(Real coordinate, int64_t length, int index) const {
    const auto last = static_cast<Real>(length - 1);
    const Real x = (coordinate + 1) / 2 * (last + 2 * margin) - margin;
    const Real base = width == 1 ? std::rint(static_cast<float>(x)) : std::floor(x);
    const auto step = static_cast<Real>(width == kMostTaps ? index - 1 : index);
    const Real source = brought_inside(base + step, last);
    const bool found = source >= 0 && source <= last;
    if (!found) return {};
    // On a very long axis, `last` may have been rounded up.
    const auto position = static_cast<int64_t>(source);
    return {position < length ? position : length - 1, weight(x - base - step)};
  }

 private:
  template <class Real>
  TANDEM_SCALAR Real weight(Real distance) const {
    if (width == 1) return 1;
    return width == 2 ? linear_weight(distance) : cubic_weight(distance, Real{-0.75});
  }

  template <class Real>
  TANDEM_SCALAR Real brought_inside(Real position, Real last) const {
    if (padding == Padding::Zeros || (position >= 0 && position <= last)) return position;
    if (padding == Padding::Border || last == 0) return scalar::clamp<Real>(position, 0, last);
    const Real span = last + 2 * margin;
    return span - std::fabs(std::fmod(std::fabs(position + margin), 2 * span) - span) - margin;
  }
};

/// Throws for a mode that ONNX does not define.
AxisSampler sampler_of(const Node& node);

}  // namespace tandem
