#include "backends/cpu/simd/loops.h"

namespace tandem::cpu::TANDEM_INSTRUCTIONS {

constinit const Routines routines{
    kLanes, kPanelVectors, copy, map_for, multiply, convolve_depthwise, pool, work_on_rows, find_extremes, blend,
};

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
