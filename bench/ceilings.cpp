// Prints the most FLOPs, and the most bytes read from the last cache, that this processor does in a second.
// cpu.py compiles it for the host, and sets OpenMP's threads.

#include <omp.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <vector>

namespace {

constexpr int kLanes = __BIGGEST_ALIGNMENT__ / sizeof(float);
using Vector = float __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));

volatile float opaque = 0.5F;

/// Independent chains, enough to fill every unit's pipeline. Returns the FLOPs.
double multiply_and_add() {
  constexpr int kChains = 12;
  constexpr int kSteps = 1'000'000;
  const float factor = opaque;
  std::array<Vector, kChains> chains{};
  for (Vector& chain : chains) chain += opaque;
  for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll kChains
    for (Vector& chain : chains) chain = chain * factor + factor;
  }
  for (const Vector& chain : chains) opaque = chain[0] / 2;
  return 2.0 * kLanes * kChains * kSteps;
}

/// Each thread's array is too large for a core's own caches. Returns the bytes.
double read_array() {
  constexpr size_t kBytes = size_t{4} << 20;
  constexpr int kPasses = 16;
  thread_local const std::vector<std::array<Vector, 4>> array(kBytes / sizeof(Vector) / 4);
  std::array<Vector, 4> sums{};
  for (int pass = 0; pass < kPasses; ++pass) {
    for (const auto& [a, b, c, d] : array) sums = {sums[0] + a, sums[1] + b, sums[2] + c, sums[3] + d};
  }
  opaque = (sums[0] + sums[1] + sums[2] + sums[3])[0] + 0.5F;
  return kBytes * kPasses;
}

double best_rate(double (&work)()) {
  double best = 0;
  for (int trial = 0; trial < 100; ++trial) {
    double amount = 0;
    const double start = omp_get_wtime();
#pragma omp parallel reduction(+ : amount)
    amount += work();
    best = std::max(best, amount / (omp_get_wtime() - start));
  }
  return best;
}

}  // namespace

int main() { std::printf("%g %g\n", best_rate(multiply_and_add), best_rate(read_array)); }
