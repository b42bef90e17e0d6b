#include "support/random_graph.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "support/dice.h"

namespace tandem::testing {
namespace {

using Name = std::string;

class GraphGenerator : Dice {
 public:
  explicit GraphGenerator(unsigned seed) : Dice(seed), build_(seed) {}

  Graph generate(int64_t zoom) {
    Shape shape{between(1, 2), pick<int64_t>({1, 3, 4, 6, 8, 10, 16})};
    for (auto axes = pick<int64_t>({1, 2, 2, 2, 2, 3}); axes > 0; --axes) shape.push_back(between(3, 8));
    if (zoom > 1) {
      shape[shape.size() - 2] *= between(1, 4);
      shape.back() = between(3, 8 * zoom);
    }
    values_ = {build_.input(shape)};

    constexpr std::array kSteps{
        &GraphGenerator::convolve, &GraphGenerator::convolve, &GraphGenerator::convolve,  &GraphGenerator::deconvolve,
        &GraphGenerator::pool,     &GraphGenerator::activate, &GraphGenerator::activate,  &GraphGenerator::combine,
        &GraphGenerator::add_twin, &GraphGenerator::multiply, &GraphGenerator::transpose, &GraphGenerator::slice,
        &GraphGenerator::reshape,  &GraphGenerator::join,     &GraphGenerator::pad,       &GraphGenerator::resize,
        &GraphGenerator::gather,   &GraphGenerator::reduce,   &GraphGenerator::normalize};
    for (int64_t left = between(2, 7); left > 0;) {
      const Name x = chance(0.8) ? values_.back() : pick(values_);
      try {
        const Name result = (this->*kSteps.at(below(kSteps.size())))(x);
        const int64_t size = element_count(build_.shape(result));
        if (size == 0 || size > 4000 * zoom) continue;
        values_.push_back(result);
        --left;
      } catch (const InvalidInput&) {  // NOLINT(bugprone-empty-catch)
        // These attributes do not fit this shape; draw again.
      }
    }
    const Name other = pick(values_);
    return other == values_.back() ? build_.finish({other}) : build_.finish({values_.back(), other});
  }

 private:
  Shape shape_of(const Name& x) const { return build_.shape(x); }
  int64_t any_axis(const Name& x) { return below(shape_of(x).size()); }

  size_t spatial_rank(const Name& x) const {
    const size_t rank = shape_of(x).size();
    if (rank < 3 || rank > 5) invalid("no image");
    return rank - 2;
  }

  int64_t any_divisor(int64_t n) {
    const int64_t guess = between(1, n);
    return n % guess == 0 ? guess : n;
  }

  Attributes window(size_t rank, const Ints& kernel) {
    Ints pads(2 * rank);
    for (size_t i = 0; i < pads.size(); ++i)
      pads[i] = i >= rank && chance(0.7) ? pads[i - rank] : below(kernel[i % rank]);
    return {{"strides", draws(rank, 1, 2)}, {"pads", pads}, {"dilations", draws(rank, 1, chance(0.2) ? 2 : 1)}};
  }

  Name filter(const Name& x, const Name& op) {
    const size_t rank = spatial_rank(x);
    const int64_t channels = shape_of(x)[1];
    const int64_t groups = chance(0.6) ? 1 : any_divisor(channels);
    const int64_t per_group = groups > 1 ? between(1, 2) : pick<int64_t>({1, 5, 8, 16});
    const Ints kernel = draws(rank, 1, chance(0.3) ? 1 : 3);
    Attributes attributes = window(rank, kernel);
    attributes["group"] = groups;
    if (op == "ConvTranspose") {
      Ints extra = std::get<Ints>(attributes["strides"]);
      for (int64_t& amount : extra) amount = below(amount);
      attributes["output_padding"] = extra;
    }

    Shape shape = op == "Conv" ? Shape{groups * per_group, channels / groups} : Shape{channels, per_group};
    shape.insert(shape.end(), kernel.begin(), kernel.end());
    const float bound =
        std::sqrt(3.0F * static_cast<float>(groups) / static_cast<float>(channels * element_count(kernel)));
    std::vector<Name> inputs{x,
                             chance(0.1) && bound > 0.3F ? build_.input(shape) : build_.weights(shape, -bound, bound)};
    if (chance(0.7)) inputs.push_back(build_.weights({groups * per_group}));
    const Name y = build_.op(op, inputs, attributes);
    return chance(0.3) ? build_.batch_norm(y) : y;
  }

  Name convolve(const Name& x) { return filter(x, "Conv"); }
  Name deconvolve(const Name& x) { return filter(x, "ConvTranspose"); }

  Name pool(const Name& x) {
    const Ints kernel = draws(spatial_rank(x), 1, 3);
    Attributes attributes = window(kernel.size(), kernel);
    // A dilated window could miss a small input altogether.
    if (std::ranges::min(std::span(build_.shape(x)).subspan(2)) < 3) attributes.erase("dilations");
    attributes["kernel_shape"] = kernel;
    attributes["ceil_mode"] = below(2);
    const int64_t counts_padding = below(2);
    const Name op = pick_name({"MaxPool", "AveragePool"});
    if (op == "AveragePool") attributes["count_include_pad"] = counts_padding;
    return build_.op(op, {x}, attributes);
  }

  Name activate(const Name& x) {
    if (chance(0.1)) return build_.op("Clip", {x, build_.scalar(-0.25F), build_.scalar(0.5F)});
    if (chance(0.1)) return build_.op("Mul", {x, build_.op("Sigmoid", {x})});
    return build_.op(pick_name({"Relu", "Relu", "LeakyRelu", "Elu", "Sigmoid", "HardSigmoid", "HardSwish", "Mish",
                                "Gelu", "Tanh", "Softplus", "Abs", "Neg", "Erf"}),
                     {x});
  }

  /// With an operand that broadcasts.
  Name combine(const Name& x) {
    Shape shape = shape_of(x);
    shape.erase(shape.begin(), shape.begin() + below(shape.size() + 1));
    for (int64_t& length : shape) length = chance(0.5) ? 1 : length;
    if (chance(0.15)) return build_.op("Div", {x, build_.weights(shape, 1, 2)});
    const Name operand = chance(0.3) ? build_.input(shape) : build_.weights(shape);
    if (chance(0.1)) return build_.op("Where", {build_.op("Less", {x, operand}), operand, x});
    return build_.op(pick_name({"Add", "Sub", "Mul", "Max", "Min", "PRelu", "Mean"}), {x, operand});
  }

  /// A residual connection.
  Name add_twin(const Name& x) {
    const Name y = chance(0.7) && spatial_rank(x) > 0 ? build_.conv(x, shape_of(x)[1], 1) : activate(x);
    return build_.op("Add", chance(0.5) ? std::vector{x, y} : std::vector{y, x});
  }

  Name multiply(const Name& x) {
    Shape shape = shape_of(x);
    if (shape.size() < 2 || shape.back() > 16) invalid("no small matrix");
    const int64_t depth = shape.back();
    const int64_t columns = between(1, 9);
    if (shape.size() == 2 && chance(0.7)) {
      return build_.op("Gemm", {x, build_.weights({columns, depth}), build_.weights({columns})},
                       {{"transB", int64_t{1}}, {"alpha", chance(0.7) ? 1.0F : 0.5F}});
    }
    shape.erase(shape.begin(), shape.begin() + below(shape.size() - 1));
    shape[shape.size() - 2] = depth;
    shape.back() = columns;
    const Name product = build_.op("MatMul", {x, chance(0.4) ? build_.input(shape) : build_.weights(shape)});
    return chance(0.5) ? build_.op("Add", {product, build_.weights({columns})}) : product;
  }

  Name transpose(const Name& x) {
    Ints permutation;
    for (int64_t axis = 0; axis < std::ssize(shape_of(x)); ++axis)
      permutation.insert(permutation.begin() + below(axis + 1), axis);
    return build_.op("Transpose", {x}, {{"perm", permutation}});
  }

  Name slice(const Name& x) {
    const int64_t axis = any_axis(x);
    const auto step = pick<int64_t>({1, 1, 2, -1});
    const int64_t start = below(shape_of(x)[axis]);
    return build_.op("Slice",
                     {x, build_.list({start}), build_.list({100 * step}), build_.list({axis}), build_.list({step})});
  }

  Name reshape(const Name& x) {
    Shape shape;
    int64_t left = element_count(shape_of(x));
    for (int64_t axes = between(1, 4); axes > 0; --axes) left /= shape.emplace_back(std::gcd(left, between(1, 8)));
    shape.insert(shape.begin() + below(shape.size()), left);
    return build_.op("Reshape", {x, build_.list(shape)});
  }

  Name join(const Name& x) {
    if (chance(0.2)) return build_.op("Tile", {x, build_.list(draws(shape_of(x).size(), 1, 2))});
    return build_.op("Concat", {x, chance(0.2) ? build_.weights(shape_of(x)) : activate(x)}, {{"axis", any_axis(x)}});
  }

  Name pad(const Name& x) {
    const size_t rank = shape_of(x).size();
    Ints amounts = draws(2 * rank, chance(0.2) ? -1 : 0, 2);
    for (size_t i = 0; i < amounts.size(); ++i) amounts[i] = i % rank < 2 && chance(0.85) ? 0 : amounts[i];
    return build_.op("Pad", {x, build_.list(amounts), build_.scalar(chance(0.7) ? 0 : 0.5F)},
                     {{"mode", pick_name({"constant", "constant", "reflect", "edge", "wrap"})}});
  }

  Name resize(const Name& x) {
    Shape sizes = shape_of(x);
    for (int64_t axes = between(1, 3); axes > 0; --axes) sizes[any_axis(x)] = between(1, 9);
    return build_.op("Resize", {x, "", "", build_.list(sizes)},
                     {{"mode", pick_name({"nearest", "linear", "cubic"})},
                      {"coordinate_transformation_mode", pick_name({"half_pixel", "asymmetric", "align_corners"})}});
  }

  Name gather(const Name& x) {
    const int64_t axis = any_axis(x);
    const int64_t length = shape_of(x)[axis];
    if (chance(0.3)) return build_.op("CumSum", {x, build_.list({axis})});
    return build_.op("Gather", {x, build_.list(draws(between(1, 4), -length, length - 1))}, {{"axis", axis}});
  }

  Name reduce(const Name& x) {
    const Ints axes{any_axis(x), any_axis(x)};
    return build_.op(pick_name({"ReduceMean", "ReduceMax", "ReduceMin", "ReduceL2"}),
                     {x, build_.list(chance(0.5) ? axes : Ints{axes[0]})});
  }

  Name normalize(const Name& x) {
    if (chance(0.5)) return build_.op(pick_name({"Softmax", "LogSoftmax"}), {x}, {{"axis", any_axis(x)}});
    if (spatial_rank(x) > 0 && chance(0.3)) return build_.batch_norm(x);
    const Shape channels{shape_of(x)[1]};
    // A large epsilon keeps a nearly constant row from magnifying rounding errors.
    Attributes attributes{{"epsilon", 0.25F}};
    const bool in_groups = chance(0.5);
    if (in_groups) attributes["num_groups"] = any_divisor(channels[0]);
    return build_.op(in_groups ? "GroupNormalization" : "InstanceNormalization",
                     {x, build_.weights(channels), build_.weights(channels)}, attributes);
  }

  GraphBuilder build_;
  std::vector<Name> values_;
};

}  // namespace

Graph random_graph(unsigned seed, int64_t zoom) { return GraphGenerator(seed).generate(zoom); }

std::string listing(const Graph& graph) {
  std::string text;
  for (const Node& node : graph.nodes) {
    text += fmt::format("{} {} =", node.outputs[0], to_string(graph.shape(node.outputs[0])));
    for (const std::string& input : node.reads()) text += fmt::format(" {} {}", input, to_string(graph.shape(input)));
    for (const auto& [name, value] : node.attributes) {
      if (const Ints* list = std::get_if<Ints>(&value)) text += fmt::format(" {}={}", name, *list);
      if (const int64_t* number = std::get_if<int64_t>(&value)) text += fmt::format(" {}={}", name, *number);
    }
    text += '\n';
  }
  return text + fmt::format("outputs: {}", graph.outputs);
}

}  // namespace tandem::testing
