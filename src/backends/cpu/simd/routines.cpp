#include "backends/cpu/simd/loops.h"

namespace tandem::cpu::TANDEM_INSTRUCTIONS {

constinit const Routines routines{
    .lanes = kLanes,
    .panel_vectors = kPanelVectors,
#ifdef __AVX512F__
    .narrower = &avx2::routines,
#endif
    .copy = copy,
    .map_for = map_for,
    .multiply = multiply,
    .convolve_depthwise = convolve_depthwise,
    .pool = pool,
    .work_on_rows = work_on_rows,
    .find_extremes = find_extremes,
    .blend = blend,
    .spread_weights = spread_weights,
    .spread_inputs = spread_inputs,
    .gather_sums = gather_sums,
};

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
