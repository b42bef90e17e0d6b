#include <algorithm>
#include <cmath>

#include "graph/ops/rounding.h"
#include "quant/cures.h"
#include "quant/op_ranges.h"
#include "quant/rescaler.h"

namespace tandem::quant {
namespace {

/// Other inputs may reach further than the samples did.
constexpr float kHighestRange = kLargestHalf / 4;
/// Below this, a tensor's typical values are among the subnormal halves, which have fewer digits.
constexpr float kLowestRange = 0x1p-10F;
/// Where such ranges are taken: no further than is safe, since the weights move by as much.
constexpr int kLoweredExponent = 10;
constexpr int kRaisedExponent = 0;

}  // namespace

Cure rescale_for_half(Graph& graph, const Ranges& ranges) {
  Cure cure;
  const Uses uses(graph);
  Rescaler rescaler(graph, Grain::Tensor);
  for (const Region& region : find_regions(graph, Grain::Tensor)) {
    const auto range_of = [&](const Region::Member& member) {
      return ranges.contains(member.name) && !may_overflow(graph, uses, member.name) ? ranges.at(member.name) : 0;
    };
    const Region::Member& widest = *std::ranges::max_element(region.members, {}, range_of);
    const float range = range_of(widest);
    if (!std::isnormal(range) || (range >= kLowestRange && range <= kHighestRange)) continue;
    if (region.obstacle.empty()) {
      const int exponent = std::ilogb(range) + 1 - (range > kHighestRange ? kLoweredExponent : kRaisedExponent);
      rescaler.divide(region, {std::ldexp(1.0F, exponent)});
    } else if (range > kLargestHalf) {
      cure.failures.push_back(fmt::format("'{}' reaches {:.3g}, past FP16's 65504, and {} allows no other scale.",
                                          widest.name, range, region.obstacle));
    }
  }
  cure.nodes = std::move(rescaler).finish();
  return cure;
}

}  // namespace tandem::quant
