#pragma once

#include "engine/random_op.h"
#include "support/dice.h"

namespace tandem::testing {

/// Makes the inputs of a RandomOp.
class RandomOperands : protected Dice {
 public:
  explicit RandomOperands(unsigned seed) : Dice(seed), build_(seed) {}

 protected:
  using Name = std::string;
  using Names = std::vector<Name>;

  /// `draw(position)` gives each element.
  template <class Draw>
  Name input(const Shape& shape, DataType type, const Draw& draw) {
    for (std::vector<Tensor>& run : inputs_) {
      Tensor& tensor = run.emplace_back(type, shape);
      for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_real(i, draw(i));
    }
    return build_.input(shape, type);
  }

  /// Whole numbers up to `most`, and sixteenths of those if they are real, in a random layout.
  Name data(const Shape& shape, DataType type = DataType::Float32, int64_t least = -32, int64_t most = 32) {
    const auto rank = std::ssize(shape);
    Ints permutation;
    const bool shuffles = chance(0.6);
    for (int64_t axis = 0; axis < rank; ++axis)
      permutation.insert(permutation.begin() + (shuffles ? below(axis + 1) : axis), axis);
    Shape stored(rank);
    for (int64_t axis = 0; axis < rank; ++axis) stored[permutation[axis]] = shape[axis];

    if (type == DataType::UInt8 || type == DataType::Bool) least = 0;
    if (type == DataType::Bool) most = 1;
    const double unit = is_floating(type) ? 1.0 / 16 : 1;
    Name x = input(stored, type, [&](int64_t) { return unit * static_cast<double>(between(least, most)); });
    // An input keeps its type, and a result has the working one.
    if (is_floating(type) && chance(0.6)) x = build_.op("Neg", {build_.op("Neg", {x})});
    if (rank == 0) return x;
    if (chance(0.3)) {
      x = build_.op("Slice",
                    {x, build_.list({-1}), build_.list({-(1 << 30)}), build_.list({below(rank)}), build_.list({-1})});
    }
    return build_.op("Transpose", {x}, {{"perm", permutation}});
  }

  DataType any_type() {
    using enum DataType;
    return chance(0.6) ? Float32 : pick<DataType>({Int8, UInt8, Int16, Int32, Int64, Bool});
  }

  RandomOp finish(const Names& outputs) const { return {build_.finish(outputs), inputs_}; }

  GraphBuilder build_;

 private:
  std::array<std::vector<Tensor>, 2> inputs_;
};

}  // namespace tandem::testing
