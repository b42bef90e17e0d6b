#pragma once

#include <cstddef>
#include <cstdint>

// What tandem refuses to go past. docs/limits.md states the same figures.
namespace tandem::limits {

inline constexpr size_t kRank = 16;
inline constexpr size_t kNodes = 1'000'000;
/// Of functions and control-flow bodies.
inline constexpr size_t kNesting = 64;
/// Of one tensor. Far above any memory, and low enough that sums and byte counts cannot overflow.
inline constexpr int64_t kElements = int64_t{1} << 48;
/// Of a kernel, stride, dilation, pad, group count or block size.
inline constexpr int64_t kWindow = int64_t{1} << 24;

/// Of one tensor of weights that a rewrite makes. A rewrite that needs more is not used.
inline constexpr int64_t kRewrittenWeights = int64_t{1} << 24;

// A constant node past these is not refused; it is computed in every run instead of once.
/// Of a folded result, unless it is at most four times its inputs.
inline constexpr size_t kFoldedTensorBytes = size_t{64} << 20;
/// Of all folded results together, beyond four times the model's own weights.
inline constexpr size_t kFoldedTotalBytes = size_t{1} << 30;
inline constexpr double kFoldedMultiplyAccumulates = 2e7;

}  // namespace tandem::limits
