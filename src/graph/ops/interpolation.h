#pragma once

#include <cmath>
#include <type_traits>

#include "graph/ops/rounding.h"

namespace tandem {

/// The weight of a sample at this distance under linear interpolation.
template <class Real>
TANDEM_SCALAR Real linear_weight(Real distance) {
  return std::fmax(1 - std::fabs(distance), Real{0});
}

/// The same under Keys' cubic convolution with the coefficient `a`.
template <class Real>
TANDEM_SCALAR Real cubic_weight(Real distance, std::type_identity_t<Real> a) {
  const Real x = std::fabs(distance);
  if (x <= 1) return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? ((x - 5) * x + 8) * x * a - 4 * a : 0;
}

}  // namespace tandem
