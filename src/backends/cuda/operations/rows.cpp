#include "backends/cuda/kernels/rows.h"

#include <algorithm>
#include <bit>

#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/lowering.h"

namespace tandem::cuda {
namespace {

/// The input and the output with only the axes in [begin, end). A reduction's output repeats along the row.
std::array<View, 2> keeping_axes(const Rows& rows, size_t begin, size_t end) {
  std::array views{rows.input, rows.output.broadcast_to(rows.input.shape)};
  for (View& view : views) {
    for (size_t axis = 0; axis < view.rank(); ++axis) {
      if (axis < begin || axis >= end) view.shape[axis] = 1;
    }
  }
  return views;
}

/// Sizes the teams so that reads are coalesced and the device is full.
void form_teams(RowArguments& arguments, int rows_per_team) {
  constexpr uint32_t kThreadsToFillDevice = 1 << 17;
  constexpr uint32_t kSmallestBlock = 256;
  constexpr uint32_t kWarp = 32;
  constexpr uint32_t kSector = 16;  // Elements of float16 in the least that memory delivers.

  const auto input_step = [](const Walk<2>& walk) { return std::abs(walk.axes[0].strides[0]); };
  const uint32_t rows = arguments.rows.count;
  const uint32_t length = arguments.within_row.count;
  arguments.interleaved = rows > 1 && (length == 1 || input_step(arguments.rows) < input_step(arguments.within_row));

  const uint32_t fewest_teams = arguments.interleaved ? std::min(std::bit_ceil(rows), kSector / rows_per_team) : 1;
  const uint32_t fewest_members = arguments.interleaved ? 1 : kWarp;
  const uint32_t wanted = std::max(std::bit_ceil(kThreadsToFillDevice / rows), fewest_members);
  const uint32_t members = std::min({wanted, std::bit_floor(length), kMaxRowBlockThreads / fewest_teams});
  arguments.team_size = static_cast<int>(members);
  arguments.teams_per_block = static_cast<int>(std::max(kSmallestBlock / members, fewest_teams));
}

/// Whether neighbouring rows make aligned packs, in the input at every position and in the output.
bool lie_in_packs(const Rows& rows) {
  std::array outer = keeping_axes(rows, 0, rows.input.rank() - rows.inner_rank);
  coalesce(outer);
  const auto keeps_alignment = [](int64_t stride) { return stride % kRowsPerPack == 0; };
  return common_width(outer, kRowsPerPack) == kRowsPerPack &&
         std::ranges::all_of(std::span(rows.input.strides).last(rows.inner_rank), keeps_alignment);
}

/// `keeps_order` is for kernels that report positions: otherwise a row is read in the order in which it lies.
RowArguments row_arguments(Context& context, const Rows& rows, bool keeps_order = false, int rows_per_team = 1) {
  const size_t rank = rows.input.rank();
  std::array outer = keeping_axes(rows, 0, rank - rows.inner_rank);
  std::array inner = keeping_axes(rows, rank - rows.inner_rank, rank);
  coalesce(outer);
  if (!keeps_order) coalesce(inner);

  RowArguments arguments{.input = {.data = context.address(rows.input), .type = rows.input.type},
                         .output = {.data = context.address(rows.output), .type = rows.output.type},
                         .rows = walk_over<2>(outer, rows_per_team),
                         .within_row = walk_over<2>(inner)};
  form_teams(arguments, rows_per_team);
  return arguments;
}

Fold fold_of(Reduction::Kind kind, uint32_t length) {
  using enum Reduction::Kind;
  switch (kind) {
    case Mean: return {.scale = 1 / static_cast<float>(length)};
    case Max: return {.op = ScalarOp::Max};
    case Min: return {.op = ScalarOp::Min};
    case Prod: return {.op = ScalarOp::Mul};
    case L1: return {.term = Fold::Term::Magnitude};
    case L2: return {.term = Fold::Term::Square, .takes_root = true};
    case SumSquare: return {.term = Fold::Term::Square};
    default: return {};
  }
}

}  // namespace

Routine lower(Context& context, const Reduction& reduction) {
  using enum Reduction::Kind;
  if (reduction.kind == ArgMax || reduction.kind == ArgMin) {
    const RowArguments arguments = row_arguments(context, reduction.rows, /*keeps_order=*/true);
    return {.launches = {bind_kernel(launch_find_extreme, arguments, reduction.kind == ArgMax, reduction.last_index)}};
  }
  const bool in_packs = (reduction.kind == Sum || reduction.kind == Mean) && lie_in_packs(reduction.rows);
  const RowArguments arguments =
      row_arguments(context, reduction.rows, /*keeps_order=*/false, in_packs ? kRowsPerPack : 1);
  const Fold fold = fold_of(reduction.kind, arguments.within_row.count);
  return {.launches = {in_packs ? bind_kernel(launch_sum_packs, arguments, fold.scale)
                                : bind_kernel(launch_fold, arguments, fold)}};
}

Routine lower(Context& context, const Normalization& normalization) {
  using enum Normalization::Kind;
  const RowArguments arguments = row_arguments(context, normalization.rows);
  if (normalization.kind == Standardize) {
    return {.launches = {bind_kernel(launch_standardize, arguments, normalization.epsilon)}};
  }
  return {.launches = {bind_kernel(launch_softmax, arguments, normalization.kind == LogSoftmax)}};
}

}  // namespace tandem::cuda
