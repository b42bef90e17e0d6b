#include <algorithm>

#include "engine/random_operands.h"

namespace tandem::testing {
namespace {

class SelectionGenerator : RandomOperands {
 public:
  using RandomOperands::RandomOperands;

  RandomOp generate(unsigned seed) {
    constexpr std::array kKinds{&SelectionGenerator::gather,           &SelectionGenerator::by_elements,
                                &SelectionGenerator::by_tuples,        &SelectionGenerator::top_k,
                                &SelectionGenerator::sample_grid,      &SelectionGenerator::select_boxes,
                                &SelectionGenerator::efficient_plugin, &SelectionGenerator::batched_plugin};
    return finish((this->*kKinds.at(seed % kKinds.size()))());
  }

 private:
  /// The elements take turns at indexing axes of these lengths.
  Name indices(const Shape& shape, const Shape& lengths) {
    return input(shape, chance(0.7) ? DataType::Int64 : DataType::Int32, [&](int64_t i) {
      const int64_t length = lengths[i % lengths.size()];
      return static_cast<double>(between(-length, length - 1));
    });
  }

  Name scatter(const Name& op, const Name& x, DataType type, const Name& places, const Name& picked,
               Attributes attributes) {
    const Name join = type == DataType::Bool ? "none" : pick_name({"none", "none", "add", "mul", "max", "min"});
    attributes["reduction"] = join;
    const int64_t most = join == "mul" ? 2 : 32;
    return build_.op(op, {x, places, data(Shape(build_.shape(picked)), type, -most, most)}, attributes);
  }

  Names gather() {
    const Shape shape = draws(between(1, 4), 1, 9);
    const int64_t axis = below(shape.size());
    return {build_.op("Gather", {data(shape, any_type()), indices(draws(between(0, 3), 1, 6), {shape[axis]})},
                      {{"axis", axis}})};
  }

  Names by_elements() {
    const Shape shape = draws(between(1, 4), 1, 8);
    const int64_t axis = below(shape.size());
    Shape reached = shape;
    for (int64_t& length : reached) length = between(1, length);
    reached[axis] = between(1, 12);
    const DataType type = any_type();
    const Name x = data(shape, type);
    const Name places = indices(reached, {shape[axis]});
    const Name picked = build_.op("GatherElements", {x, places}, {{"axis", axis}});
    return {picked, scatter("ScatterElements", x, type, places, picked, {{"axis", axis}})};
  }

  Names by_tuples() {
    const Shape shape = draws(between(1, 4), 1, 7);
    const int64_t batch_axes = chance(0.6) ? 0 : below(shape.size());
    const int64_t width = between(1, std::ssize(shape) - batch_axes);
    Shape tuples(shape.begin(), shape.begin() + batch_axes);
    for (const int64_t length : draws(between(0, 2), 1, 6)) tuples.push_back(length);
    tuples.push_back(width);
    const DataType type = any_type();
    const Name x = data(shape, type);
    const Name places = indices(tuples, Shape(shape.begin() + batch_axes, shape.begin() + batch_axes + width));
    const Name picked = build_.op("GatherND", {x, places}, {{"batch_dims", batch_axes}});
    if (batch_axes > 0) return {picked};
    return {picked, scatter("ScatterND", x, type, places, picked, {})};
  }

  /// The long rows are those that a GPU cuts into parts, or cannot sort in shared memory.
  Names top_k() {
    using enum DataType;
    const bool is_long = chance(0.25);
    Shape shape = draws(between(1, is_long ? 2 : 3), 1, is_long ? 2 : 5);
    const int64_t axis = below(shape.size());
    shape[axis] = is_long ? between(2000, 40000) : between(1, 200);
    const int64_t k = between(1, std::min(shape[axis], pick<int64_t>({3, 300, 3000})));
    const auto type = pick<DataType>({Float32, Float32, Float32, Int32, Int8, UInt8});
    const int64_t most = type == Float32 && chance(0.7) ? 2000 : 100;
    return build_.op_with_outputs(2, "TopK", {data(shape, type, -most, most), build_.list({k})},
                                  {{"axis", axis}, {"largest", below(2)}});
  }

  Names sample_grid() {
    const auto axes = pick<int64_t>({1, 2, 2, 2, 3});
    Shape shape{between(1, 2), pick<int64_t>({1, 3, 4, 8, 16})};
    Shape grid{shape[0]};
    for (int64_t axis = 0; axis < axes; ++axis) {
      shape.push_back(between(1, 7));
      grid.push_back(between(1, 7));
    }
    grid.push_back(axes);
    const int64_t reach = chance(0.7) ? 20 : 90;
    return {build_.op("GridSample", {data(shape), data(grid, DataType::Float32, -reach, reach)},
                      {{"mode", pick_name({"nearest", "linear", "cubic"})},
                       {"padding_mode", pick_name({"zeros", "border", "reflection"})},
                       {"align_corners", below(2)}})};
  }

  /// Images, boxes and classes. Some have more candidates than a block of a GPU has threads.
  std::array<int64_t, 3> scene() {
    return {between(1, 2), chance(0.2) ? between(1000, 3000) : between(1, 150), between(1, 4)};
  }
  Name boxes(const Shape& shape) { return data(shape, DataType::Float32, -4, chance(0.5) ? 20 : 200); }
  Name scores(const Shape& shape) { return data(shape, DataType::Float32, -4, 100); }
  float score_threshold() { return pick<float>({0, 0, 0.25F, 4, 7}); }

  Names select_boxes() {
    const auto [images, count, classes] = scene();
    const Name corners = boxes({images, count, 4});
    const Name selected = build_.op(
        "NonMaxSuppression",
        {corners, scores({images, classes, count}), build_.list({pick<int64_t>({0, 1, 10, 100, int64_t{1} << 40})}),
         build_.scalar(pick<float>({0, 0.25F, 0.5F, 0.75F})), chance(0.7) ? build_.scalar(score_threshold()) : ""},
        {{"center_point_box", below(2)}});
    const Name places = build_.op("Gather", {selected, build_.list({0, 2})}, {{"axis", int64_t{1}}});
    return {selected, build_.op("Transpose", {build_.op("GatherND", {corners, places})})};
  }

  Names efficient_plugin() {
    const auto [images, count, classes] = scene();
    const Shape shape = chance(0.6) ? Shape{images, count, 4} : Shape{images, count, chance(0.3) ? 1 : classes, 4};
    const bool has_anchors = chance(0.4);
    Names inputs{has_anchors ? data(shape, DataType::Float32, -8, 8) : boxes(shape), scores({images, count, classes})};
    if (has_anchors) inputs.push_back(boxes({chance(0.5) ? 1 : images, count, 4}));
    const int64_t has_logits = below(2);
    return build_.op_with_outputs(4, "EfficientNMS_TRT", inputs,
                                  {{"score_threshold", has_logits == 1 ? 0.7F : score_threshold()},
                                   // Decoding rounds, so then no overlap may be at the threshold.
                                   {"iou_threshold", has_anchors ? 0.37123F : 0.5F},
                                   {"max_output_boxes", pick<int64_t>({1, 20, 300, 2500})},
                                   {"background_class", between(-1, 1)},
                                   {"score_activation", has_logits},
                                   {"class_agnostic", below(2)},
                                   {"box_coding", below(2)}});
  }

  Names batched_plugin() {
    const auto [images, count, classes] = scene();
    const int64_t is_shared = below(2);
    const auto candidates = pick<int64_t>({5, 100, 4096});
    return build_.op_with_outputs(
        4, pick_name({"BatchedNMS_TRT", "BatchedNMSDynamic_TRT"}),
        {boxes({images, count, is_shared == 1 ? 1 : classes, 4}), scores({images, count, classes})},
        {{"shareLocation", is_shared},
         {"backgroundLabelId", between(-1, 1)},
         {"numClasses", classes},
         {"topK", candidates},
         {"keepTopK", between(1, candidates)},
         {"scoreThreshold", score_threshold()},
         {"iouThreshold", 0.5F},
         {"isNormalized", below(2)},
         {"clipBoxes", below(2)},
         {"caffeSemantics", below(2)}});
  }
};

}  // namespace

RandomOp random_selection(unsigned seed) { return SelectionGenerator(seed).generate(seed); }

}  // namespace tandem::testing
