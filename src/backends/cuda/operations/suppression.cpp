#include "backends/cuda/kernels/suppression.h"

#include <utility>

#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/lowering.h"
#include "backends/cuda/operations/scratch.h"

namespace tandem::cuda {
namespace {

KeyBins allocate_bins(Context& context, Routine& routine, int64_t bins, int64_t capacity, int64_t most_taken) {
  most_taken = std::min(most_taken, capacity);
  return {.keys = allocate_scratch<RankKey>(context, routine, bins * capacity),
          .sizes = allocate_scratch<uint32_t>(context, routine, bins),
          .capacity = static_cast<uint32_t>(capacity),
          .most_taken = static_cast<uint32_t>(most_taken),
          .spill = allocate_scratch<RankKey>(context, routine,
                                             std::cmp_greater(most_taken, kSharedKeys) ? bins * most_taken : 0)};
}

}  // namespace

Routine lower(Context& context, const Suppression& suppression) {
  const auto& [scores, boxes, picks, counts, rule] = suppression;
  const int64_t classes = scores.shape[1];
  const int64_t entrants = (rule.joins_classes ? classes : 1) * scores.shape[2];
  const int64_t contests = scores.size() / entrants;
  const int64_t most_kept = std::min({rule.most_kept, rule.most_candidates, entrants});

  // A walk adds up strides, so with these it counts instead of addressing.
  const Shape& shape = scores.shape;
  const auto counter = [&](const Shape& strides) { return View{.shape = shape, .strides = strides}; };
  std::array admission{scores, counter(row_major_strides(shape)), counter({0, 1, 0}),
                       counter(rule.joins_classes ? Shape{1, 0, 0} : Shape{classes, 1, 0})};
  coalesce(admission);
  const std::array places{boxes.permuted({0, 1, 2}), counter({1, 0, 0}), counter({0, 1, 0}), counter({0, 0, 1})};

  Routine routine;
  const SuppressionArguments arguments{
      .rule = rule,
      .scores = operand_of(scores, context.address(scores)),
      .boxes = operand_of(boxes, context.address(boxes)),
      .admission = walk_over<4>(admission),
      .places = walk_over<4>(places),
      .contests = static_cast<uint32_t>(contests),
      .lists = static_cast<uint32_t>(counts.size()),
      .admitted = allocate_bins(context, routine, contests, entrants, rule.most_candidates),
      .most_kept = static_cast<uint32_t>(most_kept),
      .kept = allocate_scratch<Candidate>(context, routine, contests * most_kept),
      .winners = allocate_bins(context, routine, counts.size(), contests / counts.size() * most_kept, picks.shape[1]),
      .slots = static_cast<uint32_t>(picks.shape[1]),
      .picks = static_cast<int64_t*>(context.address(picks)),
      .counts = static_cast<int64_t*>(context.address(counts)),
  };
  routine.launches = {bind_kernel(launch_admission, arguments), bind_kernel(launch_contests, arguments),
                      bind_kernel(launch_listing, arguments)};
  return routine;
}

}  // namespace tandem::cuda
