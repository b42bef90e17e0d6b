#include "support/random_network.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/dice.h"

namespace tandem::testing {
namespace {

using Name = std::string;

class NetworkGenerator : Dice {
 public:
  NetworkGenerator(unsigned seed, Int8Form form) : Dice(seed), form_(form) {}

  Graph generate(int64_t zoom) {
    const auto side = [&] { return between(5, 18) * zoom; };
    Name x = build_.input({between(1, 3), pick<int64_t>({1, 3, 3, 4, 7, 16}), side(), side()});
    x = convolve(x, any_width(), pick<int64_t>({1, 2, 3, 3, 7}), between(1, 3));
    constexpr std::array kBlocks{&NetworkGenerator::plain, &NetworkGenerator::residual, &NetworkGenerator::separable,
                                 &NetworkGenerator::pool,  &NetworkGenerator::branches, &NetworkGenerator::shuffle,
                                 &NetworkGenerator::gate};
    std::vector<Name> outputs;
    for (int64_t left = between(1, 3); left > 0; --left) {
      if (outputs.empty() && chance(0.15)) outputs.push_back(x);
      x = (this->*kBlocks.at(below(kBlocks.size())))(x);
    }
    if (chance(0.2)) x = heads(x);
    outputs.push_back(chance(0.3) && build_.shape(x).size() == 4 ? classify(x) : x);

    Graph graph = build_.finish(outputs);
    for (const Node& node : form_ == Int8Form::Scales ? graph.nodes : std::vector<Node>()) {
      for (const Name& name : node.inputs) graph.scales.emplace(name, any_scale());
      for (const Name& name : node.outputs) graph.scales.emplace(name, any_scale());
    }
    return graph;
  }

 private:
  int64_t any_width() { return pick<int64_t>({5, 6, 12, 16, 24, 32, 64, 80, 144}); }
  float any_scale() { return chance(0.85) ? 0x1p-5F : 0x1p-4F; }
  int64_t channels(const Name& x) const { return build_.shape(x)[1]; }

  Name rounded(const Name& x) {
    if (form_ != Int8Form::QdqNodes) return x;
    const Name scale = build_.scalar(any_scale());
    const Name zero = build_.constant(Tensor(DataType::Int8, {}));
    return build_.op("DequantizeLinear", {build_.op("QuantizeLinear", {x, scale, zero}), scale, zero});
  }

  /// Each filter has a weight of 127 steps.
  Name filters(const Shape& shape) {
    const int64_t depth = element_count(shape) / shape[0];
    const float step = std::exp2(-std::round(std::log2(60 * std::sqrt(static_cast<float>(depth)))));
    std::vector<float> weights(element_count(shape));
    for (int64_t i = 0; i < std::ssize(weights); ++i)
      weights[i] = step * static_cast<float>(i % depth == i / depth % depth ? 127 : between(-127, 127));
    return build_.constant(Tensor::from_floats(shape, weights));
  }

  Name bias(int64_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(between(-16, 32)) / 64;
    return build_.constant(Tensor::from_floats({count}, values));
  }

  Name activate(const Name& x) {
    switch (below(5)) {
      case 0: return x;
      case 1: return build_.op("Clip", {x, build_.scalar(-0.5F), build_.scalar(1.5F)});
      case 2: return build_.op("LeakyRelu", {x}, {{"alpha", 0.5F}});
      default: return build_.op("Relu", {x});
    }
  }

  /// A stride of 1 and an odd kernel keep the size.
  Name sums(const Name& x, int64_t outputs, int64_t kernel, int64_t stride = 1, int64_t groups = 1) {
    const int64_t dilation = chance(0.15) ? 2 : 1;
    std::vector<Name> inputs{rounded(x), filters({outputs, channels(x) / groups, kernel, kernel})};
    if (chance(0.8)) inputs.push_back(bias(outputs));
    return build_.op("Conv", inputs,
                     {{"strides", Ints{stride, chance(0.8) ? stride : 1}},
                      {"dilations", Ints(2, dilation)},
                      {"pads", Ints(4, kernel / 2 * dilation)},
                      {"group", groups}});
  }

  Name convolve(const Name& x, int64_t outputs, int64_t kernel, int64_t stride = 1, int64_t groups = 1) {
    return activate(sums(x, outputs, kernel, stride, groups));
  }

  Name max_pool(const Name& x, int64_t stride) {
    return build_.op("MaxPool", {x},
                     {{"kernel_shape", Ints{3, 3}}, {"pads", Ints(4, 1)}, {"strides", Ints(2, stride)}});
  }

  Name join(const std::vector<Name>& parts) { return build_.op("Concat", parts, {{"axis", int64_t{1}}}); }

  Name plain(const Name& x) { return convolve(x, any_width(), 3, between(1, 2)); }
  Name pool(const Name& x) { return convolve(max_pool(x, 2), any_width(), 1); }

  Name residual(const Name& x) {
    const Name y = sums(convolve(x, any_width(), 1), channels(x), pick<int64_t>({1, 3}));
    return activate(build_.op("Add", {y, chance(0.8) ? rounded(x) : x}));
  }

  Name separable(const Name& x) {
    const Name y = convolve(x, channels(x), pick<int64_t>({3, 3, 5, 7}), between(1, 2), channels(x));
    return convolve(y, any_width(), 1);
  }

  Name gate(const Name& x) { return build_.op("Max", {rounded(x), rounded(convolve(x, channels(x), 1))}); }

  Name branches(const Name& x) {
    const Name first = convolve(x, any_width(), 1);
    const Name inner = join({first, convolve(chance(0.5) ? first : x, 16, 3)});
    return convolve(join({chance(0.5) ? max_pool(x, 1) : x, inner}), any_width(), 1);
  }

  Name shuffle(const Name& x) {
    const auto half = pick<int64_t>({6, 16, 58});
    const std::vector<Name> halves = build_.op_with_outputs(
        2, "Split", {convolve(x, 2 * half, 1), build_.list({half, half})}, {{"axis", int64_t{1}}});
    const Name y = join({halves[0], convolve(halves[1], half, 3, 1, chance(0.5) ? half : 1)});
    const Shape shape = build_.shape(y);
    const Name grouped = build_.op("Reshape", {y, build_.list({shape[0], 2, half, shape[2], shape[3]})});
    const Name swapped = build_.op("Transpose", {grouped}, {{"perm", Ints{0, 2, 1, 3, 4}}});
    return build_.op("Reshape", {swapped, build_.list(shape)});
  }

  /// As a detector lists the boxes of several scales.
  Name heads(const Name& x) {
    const auto head = [&](int64_t stride) {
      const Name boxes = build_.op("Transpose", {sums(x, 16, 3, stride)}, {{"perm", Ints{0, 2, 3, 1}}});
      return build_.op("Reshape", {boxes, build_.list({0, -1, 4})});
    };
    return join({head(1), head(2)});
  }

  Name classify(const Name& x) {
    const Name features = rounded(build_.op("Flatten", {convolve(x, 6, 1, 2)}));
    const int64_t classes = any_width();
    return build_.op("Gemm", {features, filters({classes, channels(features)}), bias(classes)},
                     {{"transB", int64_t{1}}});
  }

  GraphBuilder build_;
  Int8Form form_;
};

}  // namespace

Graph random_network(unsigned seed, Int8Form form, int64_t zoom) { return NetworkGenerator(seed, form).generate(zoom); }

}  // namespace tandem::testing
