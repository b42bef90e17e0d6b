#pragma once

#include "backends/cpu/simd/vector.h"

// The members of Routines.
namespace tandem::cpu::TANDEM_INSTRUCTIONS {

inline constexpr int kPanelVectors = kRegisters / 8;

void copy(const Floats& from, const Floats& to, Extent extent);
Map map_for(ScalarOp op);
void multiply(const PanelProduct& product);
void convolve_depthwise(const DepthwiseLine& line);
void pool(const PoolLine& line);
void work_on_rows(const RowWork& work);
void find_extremes(const Floats& input, Extent extent, float sign, bool last, const Strided<int64_t>& output);
void blend(const Blend& blend);
void spread_weights(Strided<const float> taps, int64_t count, Floats points);
void spread_inputs(Floats image, Extent extent, int64_t top, int64_t left, int64_t tiles, Floats points);
void gather_sums(Floats points, Extent extent, std::array<Destination, 4> lines);

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
