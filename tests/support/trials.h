#pragma once

namespace tandem::testing {

/// How many random cases a long test tries. A sanitized build, which is some fifty times slower, tries a tenth.
constexpr unsigned trials(unsigned count) {
#ifdef __SANITIZE_ADDRESS__
  return count / 10;
#else
  return count;
#endif
}

}  // namespace tandem::testing
