#pragma once

#include <numeric>
#include <unordered_map>
#include <vector>

namespace tandem {

/// The numbers below a count, in sets that can be joined.
class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  /// The member that stands for the set.
  size_t root_of(size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(size_t a, size_t b) {
    const size_t root = root_of(b);
    parents_[root_of(a)] = root;
  }

  /// The members of each set, ascending. The sets are in the order of their first members.
  std::vector<std::vector<size_t>> sets() {
    std::vector<std::vector<size_t>> found;
    std::unordered_map<size_t, size_t> set_of_root;
    for (size_t member = 0; member < parents_.size(); ++member) {
      const auto [entry, is_new] = set_of_root.try_emplace(root_of(member), found.size());
      (is_new ? found.emplace_back() : found[entry->second]).push_back(member);
    }
    return found;
  }

 private:
  std::vector<size_t> parents_;
};

}  // namespace tandem
