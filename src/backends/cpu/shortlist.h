#pragma once

#include <algorithm>
#include <utility>

#include "backends/cpu/kernel.h"
#include "backends/rank_key.h"

namespace tandem::cpu {

/// Keeps the largest of the keys that it is offered, in linear time: when its room is full, the worse part goes.
class Shortlist {
 public:
  Shortlist(std::span<RankKey> room, int64_t wanted) : room_(room), wanted_(wanted) {}

  static int64_t room_for(int64_t wanted, int64_t offers) { return std::min(offers, 2 * wanted + 64); }

  void offer(RankKey key) {
    if (key < bar_) return;
    if (wanted_ <= kFew) {
      insert(key);
      return;
    }
    if (size_ == room_.size()) prune();
    room_[size_++] = key;
  }

  /// In no order.
  std::span<RankKey> best() {
    prune();
    return room_.first(size_);
  }

 private:
  static constexpr size_t kFew = 16;

  /// A few are kept in order, which raises the bar at once.
  void insert(RankKey key) {
    size_ = std::min(size_ + 1, wanted_);
    size_t at = size_ - 1;
    for (; at > 0 && room_[at - 1] < key; --at) room_[at] = room_[at - 1];
    room_[at] = key;
    if (size_ == wanted_) bar_ = room_[size_ - 1];
  }

  void prune() {
    if (size_ <= wanted_) return;
    std::ranges::nth_element(room_.first(size_), room_.begin() + static_cast<ptrdiff_t>(wanted_ - 1), std::greater<>());
    size_ = wanted_;
    bar_ = room_[size_ - 1];
  }

  std::span<RankKey> room_;
  size_t wanted_;
  size_t size_ = 0;
  RankKey bar_ = 0;
};

template <class T>
std::span<T> allocate_array(Memory& memory, int64_t count) {
  return {reinterpret_cast<T*>(memory.allocate(count * sizeof(T))), static_cast<size_t>(count)};
}

inline void require_rankable(int64_t count) {
  if (!std::in_range<uint32_t>(count))
    refuse("it ranks {} elements, and the limit is 2^32. Use a smaller input.", count);
}

}  // namespace tandem::cpu
