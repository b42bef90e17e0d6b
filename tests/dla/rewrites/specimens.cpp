#include "dla/rewrites/specimens.h"

#include <array>

#include "graph/ops/normalization.h"
#include "support/dice.h"

namespace tandem::testing {
namespace {

using Name = std::string;

class Specimens : Dice {
 public:
  explicit Specimens(unsigned seed) : Dice(seed), kind_(seed), net_(seed) {}

  Graph make() {
    constexpr std::array kKinds{
        &Specimens::activation, &Specimens::activation,    &Specimens::clip,        &Specimens::arithmetic,
        &Specimens::arithmetic, &Specimens::convolution,   &Specimens::convolution, &Specimens::deconvolution,
        &Specimens::pool,       &Specimens::pool,          &Specimens::reduction,   &Specimens::pad,
        &Specimens::slice,      &Specimens::resize,        &Specimens::resize,      &Specimens::broadcast,
        &Specimens::join,       &Specimens::channel_moves, &Specimens::block_moves, &Specimens::padded_window,
        &Specimens::two_layers, &Specimens::normalization, &Specimens::newer_op,    &Specimens::softmax};
    while (true) {
      try {
        net_ = GraphBuilder(static_cast<unsigned>(below(1000)));
        extra_outputs_.clear();
        const Name result = (this->*kKinds.at(kind_ % kKinds.size()))();
        if (element_count(net_.shape(result)) == 0) continue;
        extra_outputs_.push_back(result);
        Graph graph = net_.finish(extra_outputs_);
        graph.opsets[""] = opset_;
        return graph;
      } catch (const InvalidInput&) {  // NOLINT(bugprone-empty-catch)
        // These attributes do not fit this shape; draw again.
      }
    }
  }

 private:
  Name image(int64_t channels = 0, int64_t longest = 9) {
    return net_.input(
        {between(1, 2), channels > 0 ? channels : between(1, 4), between(1, longest), between(1, longest)});
  }
  /// One side is long, so that windows past the limits fit.
  Name strip(int64_t channels) {
    Shape shape{1, channels, between(3, 6), between(3, 6)};
    shape[between(2, 3)] = between(20, 45);
    return net_.input(shape);
  }
  /// With values from -8 to 8, past every bend.
  Name wide_range() { return net_.op("Mul", {image(), net_.scalar(8)}); }
  int64_t flag() { return below(2); }

  Name activation() {
    const Name x = wide_range();
    const Name op = pick_name({"Abs", "Celu", "Elu", "Erf", "Gelu", "HardSigmoid", "HardSwish", "Identity", "LeakyRelu",
                               "Mish", "Neg", "PRelu", "Selu", "Softplus", "Swish"});
    if (op == "PRelu") return net_.op(op, {x, net_.weights({chance(0.7) ? net_.shape(x)[1] : 1, 1, 1}, -2, 2)});
    if (op == "Gelu") return net_.op(op, {x}, {{"approximate", pick_name({"none", "tanh"})}});
    if (op == "LeakyRelu") return net_.op(op, {x}, {{"alpha", pick<float>({0.1F, -0.5F, 2})}});
    const bool has_alpha = op == "Celu" || op == "Elu" || op == "HardSigmoid" || op == "Swish";
    return net_.op(op, {x}, has_alpha ? Attributes{{"alpha", pick<float>({0.2F, 1})}} : Attributes());
  }

  Name clip() {
    const Name low = chance(0.8) ? net_.scalar(pick<float>({-1000, -3, -0.1F, 0, 0.2F})) : "";
    const Name high = chance(0.8) ? net_.scalar(pick<float>({0.1F, 0.5F, 3, 255})) : "";
    return net_.op("Clip", {wide_range(), low, high});
  }

  Name arithmetic() {
    const Name x = image();
    const Name op = pick_name({"Add", "Div", "Max", "Mul", "Pow", "Sub"});
    if (op == "Pow") return net_.op(op, {x, net_.scalar(static_cast<float>(between(1, 5)))});
    Shape shape = net_.shape(x);
    for (const size_t axis : {0, 1, 2, 3}) shape[axis] = chance(axis == 1 ? 0.3 : 0.7) ? 1 : shape[axis];
    if (op == "Div") return net_.op(op, {x, net_.weights(shape, 0.5F, 2)});
    const Name other = chance(0.6) ? net_.weights(shape) : net_.input(shape);
    return chance(0.5) ? net_.op(op, {x, other}) : net_.op(op, {other, x});
  }

  /// Small along the short side of a strip, and up to `most` along the long one.
  Ints lopsided(const Name& x, int64_t least, int64_t most) {
    const auto along = [&](size_t axis) { return between(least, net_.shape(x)[axis] > 6 && chance(0.5) ? most : 3); };
    return {along(2), along(3)};
  }

  Ints pads_for(const Name& x, int64_t most) {
    Ints pads = lopsided(x, 0, most);
    for (const int64_t amount : lopsided(x, 0, most)) pads.push_back(amount);
    return chance(0.3) ? Ints(4, 0) : pads;
  }

  Name with_filters(const Name& op, const Name& x, const Shape& filters, int64_t outputs, Attributes attributes) {
    return net_.op(op, {x, net_.weights(filters), chance(0.7) ? net_.weights({outputs}) : ""}, std::move(attributes));
  }

  Name convolution() {
    const auto groups = pick<int64_t>({1, 1, 2, 8});
    const int64_t columns = groups == 1 ? pick<int64_t>({1, 3, 9}) : 1;
    const Name x = strip(groups * columns);
    const bool is_dilated = chance(0.4);
    const Ints kernel = lopsided(x, 1, is_dilated ? 3 : 40);
    const int64_t outputs = groups * between(1, 2);
    return with_filters("Conv", x, {outputs, columns, kernel[0], kernel[1]}, outputs,
                        {{"group", groups},
                         {"strides", lopsided(x, 1, 16)},
                         {"dilations", is_dilated ? lopsided(x, 1, 36) : Ints{1, 1}},
                         {"pads", pads_for(x, 36)}});
  }

  Name deconvolution() {
    const int64_t groups = between(1, 3);
    const int64_t columns = between(1, 2);
    const Name x = image(groups * between(1, 2), 5);
    const Ints strides = draws(2, 1, 3);
    return with_filters("ConvTranspose", x, {net_.shape(x)[1], columns, between(1, 4), between(1, 4)}, groups * columns,
                        {{"group", groups},
                         {"strides", strides},
                         {"dilations", draws(2, 1, 2)},
                         {"pads", draws(4, 0, 2)},
                         {"output_padding", Ints{below(strides[0]), below(strides[1])}}});
  }

  Name pool() {
    const Name x = strip(2);
    const Name op = pick_name({"AveragePool", "MaxPool"});
    const Ints kernel = chance(0.15) ? Ints{net_.shape(x)[2], net_.shape(x)[3]} : lopsided(x, 1, 20);
    Ints pads(4, 0);
    for (size_t side = 0; side < 4 && chance(0.7); ++side) pads[side] = below(kernel[side % 2]);
    Attributes attributes{{"kernel_shape", kernel},
                          {"strides", chance(0.4) ? kernel : lopsided(x, 1, 4)},
                          {"pads", pads},
                          {"ceil_mode", flag()}};
    if (op == "AveragePool") attributes["count_include_pad"] = flag();
    if (chance(0.1)) attributes["strides"] = lopsided(x, 1, 24);
    if (chance(0.2) && kernel[0] * kernel[1] < 20 && pads == Ints(4, 0)) attributes["dilations"] = draws(2, 1, 2);
    return net_.op(op, {x}, attributes);
  }

  Name reduction() {
    const Name x = chance(0.5) ? strip(3) : image(3, 14);
    if (chance(0.4)) return net_.op(pick_name({"GlobalAveragePool", "GlobalMaxPool"}), {x});
    return net_.op(pick_name({"ReduceMax", "ReduceMean", "ReduceSum"}),
                   {x, net_.list(pick<Ints>({{1}, {2}, {-1}, {2, 3}, {1, 2, 3}}))});
  }

  Name pad() {
    const Name mode = pick_name({"constant", "constant", "constant", "edge", "reflect", "wrap"});
    Ints amounts = draws(8, chance(0.3) ? -2 : 0, chance(0.2) ? 24 : 2);
    amounts[0] = amounts[4] = 0;
    if (chance(0.7)) amounts[1] = amounts[5] = 0;
    if (chance(0.2)) amounts[2] = amounts[3] = amounts[6] = amounts[7] = 0;
    return net_.op("Pad", {image(), net_.list(amounts), chance(0.3) ? net_.scalar(1.5F) : ""}, {{"mode", mode}});
  }

  Name slice() {
    const Name x = strip(5);
    const Ints axes = pick<Ints>({{1}, {2}, {3}, {2, 3}, {1, 3}});
    if (chance(0.2)) return net_.op("Gather", {x, net_.list(draws(4, -3, 2))}, {{"axis", axes[0]}});
    Ints starts;
    Ints ends;
    Ints steps;
    for (const int64_t axis : axes) {
      starts.push_back(below(net_.shape(x)[axis]));
      ends.push_back(below(net_.shape(x)[axis] + 1));
      steps.push_back(pick<int64_t>({1, 1, 2, 3, -1}));
    }
    return net_.op("Slice", {x, net_.list(starts), net_.list(ends), net_.list(axes), net_.list(steps)});
  }

  Name resize() {
    const Name x = image(2, 6);
    Shape sizes = net_.shape(x);
    const bool is_whole = chance(0.7);
    for (const size_t axis : {2, 3})
      sizes[axis] = is_whole ? sizes[axis] * pick<int64_t>({1, 2, 2, 3, 4, 8}) : between(1, 14);
    const Attributes modes{{"mode", pick_name({"nearest", "nearest", "linear", "linear", "cubic"})},
                           {"coordinate_transformation_mode",
                            pick_name({"align_corners", "asymmetric", "half_pixel", "pytorch_half_pixel"})},
                           {"nearest_mode", pick_name({"floor", "round_prefer_ceil", "round_prefer_floor"})}};
    return net_.op("Resize", {x, "", "", net_.list(sizes)}, modes);
  }

  Name broadcast() {
    const Shape whole{1, between(1, 3), pick<int64_t>({2, 7, 33, 37}), pick<int64_t>({1, 5, 40})};
    if (chance(0.2)) return net_.op("Tile", {image(2, 4), net_.list({1, between(1, 2), between(1, 2), between(1, 3)})});
    Shape shape = whole;
    for (int64_t& length : shape) length = chance(0.7) ? 1 : length;
    return net_.op("Expand", {net_.input(shape), net_.list(whole)});
  }

  Name join() {
    const int64_t axis = between(1, 3);
    Shape shape{2, 3, 4, 5};
    if (chance(0.3)) {
      extra_outputs_ =
          net_.op_with_outputs(2, "Split", {net_.input(shape), net_.list({1, shape[axis] - 1})}, {{"axis", axis}});
      const Name last = extra_outputs_.back();
      extra_outputs_.pop_back();
      return last;
    }
    std::vector<Name> parts(between(1, 3));
    for (Name& part : parts) {
      shape[axis] = between(1, 20);
      part = net_.input(shape);
    }
    return net_.op("Concat", parts, {{"axis", axis}});
  }

  Name channel_moves() {
    const int64_t groups = between(2, 3);
    const Name x = image(6);
    const Shape shape = net_.shape(x);
    const Name split = net_.op("Reshape", {x, net_.list({shape[0], groups, -1, shape[2], shape[3]})});
    const Name swapped = net_.op("Transpose", {split}, {{"perm", Ints{0, 2, 1, 3, 4}}});
    if (chance(0.3))
      return net_.op("Gather", {swapped, net_.constant(Tensor::from_ints({}, {1}))}, {{"axis", int64_t{2}}});
    const Name shuffled = net_.op("Reshape", {swapped, net_.list(shape)});
    return chance(0.5) ? shuffled : net_.op("Pad", {shuffled, net_.list({0, 1, 0, 0, 0, 2, 0, 0})});
  }

  Name block_moves() {
    const int64_t block = between(2, 3);
    const Name x =
        net_.input({between(1, 2), block * block * between(1, 2), block * between(1, 3), block * between(1, 3)});
    if (chance(0.3)) return net_.op("SpaceToDepth", {x}, {{"blocksize", block}});
    if (chance(0.5)) return net_.op("DepthToSpace", {x}, {{"blocksize", block}, {"mode", pick_name({"CRD", "DCR"})}});
    std::vector<Name> parts(between(2, 4));
    for (Name& part : parts) {
      part = net_.op("Slice", {x, net_.list(draws(2, 0, block - 1)), net_.list({99, 99}), net_.list({2, 3}),
                               net_.list({block, block})});
    }
    return net_.op("Concat", parts, {{"axis", int64_t{1}}});
  }

  Name padded_window() {
    const Name x = net_.op(pick_name({"Relu", "Tanh"}), {image(2)});
    const Ints sides = draws(4, 0, 2);
    const Name padded = net_.op("Pad", {x, net_.list({0, 0, sides[0], sides[1], 0, 0, sides[2], sides[3]})});
    Attributes window{{"strides", draws(2, 1, 2)}, {"kernel_shape", Ints{3, 3}}};
    return chance(0.3) ? net_.conv(padded, 2, 3, window)
                       : net_.op(pick_name({"AveragePool", "MaxPool"}), {padded}, window);
  }

  /// A convolution that only copies: one tap of one channel for each output.
  Name picking(const Name& x) {
    const int64_t side = between(1, 2);
    Tensor weights(DataType::Float32, {3, net_.shape(x)[1], side, side});
    for (int64_t row = 0; row < 3; ++row) weights.set_real(row * weights.size() / 3 + below(weights.size() / 3), 1);
    return net_.op("Conv", {x, net_.constant(weights)}, {{"strides", draws(2, 1, 2)}, {"pads", draws(4, 0, side - 1)}});
  }

  Name two_layers() {
    const Attributes window{{"pads", draws(4, 0, 1)}, {"strides", draws(2, 1, 2)}};
    if (chance(0.4)) return net_.conv(picking(image()), 2, 3, window);
    const Name x = net_.conv(image(), 3, 3, window);
    if (chance(0.5)) return picking(x);
    return chance(0.3) ? net_.batch_norm(x)
                       : net_.op(pick_name({"Add", "Div", "Mul", "Sub"}), {x, net_.weights({3, 1, 1}, 0.5F, 2)});
  }

  Name normalization() {
    const Name x = net_.input({2, 4, 3, 5});
    const Name op = pick_name({"GroupNormalization", "InstanceNormalization", "LayerNormalization", "LpNormalization"});
    if (op == "LpNormalization") return net_.op(op, {x}, {{"p", between(1, 2)}, {"axis", between(1, 3)}});
    if (op == "LayerNormalization")
      return net_.op(op, {x, net_.weights({3, 5}), net_.weights({5})}, {{"axis", int64_t{2}}});
    return net_.op(op, {x, net_.weights({4}), net_.weights({4})},
                   op == "GroupNormalization" ? Attributes{{"num_groups", int64_t{2}}} : Attributes());
  }

  Name newer_op() {
    // Multiples of a half, so that there are ties.
    const auto halves = [&] {
      return net_.op("Mul",
                     {net_.op("Floor", {net_.op("Mul", {net_.input({3, 7}), net_.scalar(6)})}), net_.scalar(0.5F)});
    };
    const auto cast = [&](const Name& x, DataType type) {
      return net_.op("Cast", {x}, {{"to", static_cast<int64_t>(type)}});
    };
    const Name op =
        pick_name({"Cast", "CastLike", "Flatten", "GreaterOrEqual", "IsNaN", "LessOrEqual", "Round", "Sign", "Xor"});
    if (op == "Cast")
      return cast(cast(halves(), DataType::Float64), pick<DataType>({DataType::Float32, DataType::Int32}));
    if (op == "CastLike") return net_.op(op, {halves(), net_.list({0})});
    if (op == "IsNaN") return net_.op(op, {net_.op("Sqrt", {halves()})});
    if (op == "Xor") return net_.op(op, {cast(halves(), DataType::Bool), cast(halves(), DataType::Bool)});
    return op.ends_with("Equal") ? net_.op(op, {halves(), halves()}) : net_.op(op, {halves()});
  }

  Name softmax() {
    opset_ = pick<int64_t>({11, 13});
    Attributes attributes{{"axis", between(1, 3)}};
    if (chance(0.5)) attributes.emplace(kSpansTrailingAxes, int64_t{1});
    return net_.op(pick_name({"LogSoftmax", "Softmax"}), {image(0, 3)}, attributes);
  }

  unsigned kind_;
  GraphBuilder net_;
  std::vector<Name> extra_outputs_;
  int64_t opset_ = 24;
};

}  // namespace

Graph specimen(unsigned seed) { return Specimens(seed).make(); }

}  // namespace tandem::testing
