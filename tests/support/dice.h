#pragma once

#include <random>

#include "support/graph_builder.h"

namespace tandem::testing {

/// Plain arithmetic on the generator's bits, because the standard's distributions differ between libraries.
class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  int64_t below(size_t count) { return static_cast<int64_t>(random_() % count); }
  int64_t between(int64_t least, int64_t most) { return least + below(most - least + 1); }
  bool chance(double probability) { return static_cast<double>(below(1000)) < 1000 * probability; }

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  std::string pick_name(const std::vector<std::string>& choices) { return pick(choices); }

  Ints draws(size_t count, int64_t least, int64_t most) {
    Ints values(count);
    for (int64_t& value : values) value = between(least, most);
    return values;
  }

 private:
  std::mt19937 random_;
};

}  // namespace tandem::testing
