#pragma once

#include "backends/cpu/simd/vector.h"

// The members of Routines, each in a file of its own.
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

}  // namespace tandem::cpu::TANDEM_INSTRUCTIONS
