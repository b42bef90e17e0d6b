#pragma once

#include <array>
#include <limits>

#include "graph/ops/rounding.h"

// What non-maximum suppression asks of each box, shared by the reference evaluator and every back end.
namespace tandem {

/// Two opposite corners.
using Corners = std::array<float, 4>;

/// A box that competes, with its corners in order.
struct Candidate {
  std::array<float, 2> low;
  std::array<float, 2> high;
  int64_t label;

  TANDEM_SCALAR static Candidate of(const Corners& box, int64_t label) {
    const auto least = [](float a, float b) { return a < b ? a : b; };
    const auto most = [](float a, float b) { return a < b ? b : a; };
    return {{least(box[0], box[2]), least(box[1], box[3])}, {most(box[0], box[2]), most(box[1], box[3])}, label};
  }
};

/// A contest goes through its boxes from the best score down, and keeps each that no kept one suppresses.
struct SuppressionRule {
  static constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

  float least_score = -INFINITY;
  float most_overlap = 0;   ///< Intersection over union.
  int64_t background = -1;  ///< The class that takes no part.
  /// Whether an image has one contest, instead of one for each class.
  bool joins_classes = false;
  bool suppresses_other_classes = false;
  int64_t most_candidates = kUnlimited;  ///< Of one contest.
  int64_t most_kept = 0;                 ///< Of one contest.
  /// Whether each image has a list, from the best score down. Otherwise one list has contest after contest.
  bool lists_by_score = false;
  /// Added to the sides of a box, and of an intersection, where coordinates count pixels from first to last.
  float box_margin = 0;
  float intersection_margin = 0;

  TANDEM_SCALAR bool admits(float score, int64_t label) const { return score >= least_score && label != background; }

  TANDEM_SCALAR bool suppresses(const Candidate& kept, const Candidate& other) const {
    if (kept.label != other.label && !suppresses_other_classes) return false;
    const auto shared_side = [&](int axis) {
      return (kept.high[axis] < other.high[axis] ? kept.high[axis] : other.high[axis]) -
             (kept.low[axis] < other.low[axis] ? other.low[axis] : kept.low[axis]);
    };
    const float width = shared_side(0);
    const float height = shared_side(1);
    // As in TensorRT's plugin, boxes that lie apart get the margin too.
    const float shared =
        width < 0 || height < 0 ? area(0, 0, intersection_margin) : area(width, height, intersection_margin);
    return (shared > 0 ? shared / (area(kept) + area(other) - shared) : 0) > most_overlap;
  }

 private:
  TANDEM_SCALAR static float area(float width, float height, float margin) {
#ifdef __CUDA_ARCH__
    // Fused into the sum, it could tip an overlap that is exactly at the threshold.
    return __fmul_rn(width + margin, height + margin);
#else
    return (width + margin) * (height + margin);
#endif
  }

  TANDEM_SCALAR float area(const Candidate& box) const {
    return area(box.high[0] - box.low[0], box.high[1] - box.low[1], box_margin);
  }
};

}  // namespace tandem
