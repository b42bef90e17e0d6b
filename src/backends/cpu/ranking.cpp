#include "backends/cpu/shortlist.h"

namespace tandem::cpu {
namespace {

template <class T>
void rank_row(const Ranking& op, const T* input, std::span<RankKey> room, T* values, int64_t* positions) {
  const int64_t length = op.input.shape.back();
  const int64_t step = op.input.strides.back();
  const uint32_t flip = op.largest ? 0 : ~0U;
  Shortlist shortlist(room, op.values.shape.back());
  for (int64_t i = 0; i < length; ++i)
    shortlist.offer(rank_key(merit_of(input[i * step]) ^ flip, static_cast<uint32_t>(i)));

  const std::span<RankKey> best = shortlist.best();
  std::ranges::sort(best, std::greater<>());
  for (int64_t i = 0; i < std::ssize(best); ++i) {
    const int64_t position = position_of(best[i]);
    values[i * op.values.strides.back()] = input[position * step];
    positions[i * op.values.strides.back()] = position;
  }
}

template <class T>
Kernel compile_for(const Ranking& op, Memory& memory) {
  const int64_t rows = op.input.size() / op.input.shape.back();
  const int64_t workers = std::min<int64_t>(rows, memory.threads());
  const int64_t room = Shortlist::room_for(op.values.shape.back(), op.input.shape.back());
  const std::span<RankKey> keys = allocate_array<RankKey>(memory, workers * room);
  const auto* input = reinterpret_cast<const T*>(memory.address(op.input));
  auto* values = reinterpret_cast<T*>(memory.address(op.values));
  auto* positions = reinterpret_cast<int64_t*>(memory.address(op.positions));
  return [=] {
    const size_t outer_axes = op.input.rank() - 1;
    parallel_for(workers, op.input.size(), [&](int64_t worker) {
      for (int64_t row = rows * worker / workers; row < rows * (worker + 1) / workers; ++row) {
        const int64_t target = offset_at(op.values, outer_axes, row);
        rank_row(op, input + offset_at(op.input, outer_axes, row), keys.subspan(worker * room, room), values + target,
                 positions + target);
      }
    });
  };
}

}  // namespace

Kernel compile(const Ranking& op, Memory& memory) {
  require_rankable(op.input.shape.back());
  return op.input.type == DataType::Int32 ? compile_for<int32_t>(op, memory) : compile_for<float>(op, memory);
}

}  // namespace tandem::cpu
