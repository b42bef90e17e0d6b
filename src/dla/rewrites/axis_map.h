#pragma once

#include <map>

#include "graph/op.h"

// Slice, Pad, Gather, Resize, Expand and means all do the same: along each axis, they multiply by a sparse matrix.
namespace tandem::dla {

struct AxisMap {
  /// The weight of each input position that one output position reads.
  using Row = std::map<int64_t, float>;

  int64_t inputs = 0;
  std::vector<Row> rows;

  int64_t outputs() const { return std::ssize(rows); }
  bool is_identity() const;
  /// Outputs by inputs. Refuses one that is too large.
  Tensor matrix() const;
};

/// Equal but for the rounding of coordinates in float32.
bool is_close(const AxisMap::Row& a, const AxisMap::Row& b);
bool is_close(const AxisMap& a, const AxisMap& b);

/// The ops that may have such maps.
inline const std::vector<std::string_view> kSeparableOps{"AveragePool", "Expand",     "Gather",    "GlobalAveragePool",
                                                         "Pad",         "ReduceMean", "ReduceSum", "Resize",
                                                         "Slice",       "Tile"};

/// One for each axis of the node's first input. Refuses a node that is no such product.
std::vector<AxisMap> axis_maps(const Call& call);

/// A map that repeats itself: output i reads input j with the weight taps[j * spread - i * stride - first], times a
/// gain that is 1 except at the edges. Either the spread or the stride is 1.
struct TapPattern {
  int64_t spread = 1;
  int64_t stride = 1;
  int64_t first = 0;
  std::vector<float> taps;
  std::vector<float> gains;
};

/// As a convolution makes it.
std::optional<TapPattern> sliding_pattern(const AxisMap& map);

/// As a deconvolution makes it.
std::optional<TapPattern> spreading_pattern(const AxisMap& map);

}  // namespace tandem::dla
