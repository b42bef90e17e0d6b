// One operation suppresses. Decoding the boxes before it and collecting the detections after it are ordinary steps.

#include "graph/ops/detection.h"

#include "engine/planner/lowering.h"
#include "engine/planner/operands.h"

namespace tandem {
namespace {

/// Arithmetic on boxes along the last axis, two numbers at a time and in float32.
class BoxMaths {
 public:
  BoxMaths(PlanBuilder& builder, Shape shape) : builder_(builder), shape_(std::move(shape)) {}

  View corners_around(const View& boxes) {
    const View corners = allocate();
    const auto factor = [&](float value) { return builder_.constant(Tensor::scalar(value)); };
    builder_.pointwise({ScalarOp::MulAdd}, {back(boxes), factor(-0.5F), front(boxes)}, front(corners));
    builder_.pointwise({ScalarOp::MulAdd}, {back(boxes), factor(0.5F), front(boxes)}, back(corners));
    return corners;
  }

  /// Centers move in units of the anchor's sides, and the sides are logarithms.
  View centers_from(const View& boxes, const View& anchors) {
    const View centers = allocate();
    builder_.pointwise({ScalarOp::MulAdd}, {front(boxes), back(anchors), front(anchors)}, front(centers));
    builder_.pointwise({ScalarOp::Exp}, {back(boxes)}, back(centers));
    builder_.pointwise({ScalarOp::Mul}, {back(centers), back(anchors)}, back(centers));
    return centers;
  }

  View corners_from(const View& boxes, const View& anchors) {
    const View corners = ordered(boxes);
    builder_.pointwise({ScalarOp::Add}, {corners, ordered(anchors)}, corners);
    return corners;
  }

 private:
  static View front(const View& boxes) { return boxes.sliced(boxes.rank() - 1, 0, 2); }
  static View back(const View& boxes) { return boxes.sliced(boxes.rank() - 1, 2, 2); }
  View allocate() { return builder_.allocate(DataType::Float32, shape_, row_major_order(shape_.size())); }

  View ordered(const View& boxes) {
    const View corners = allocate();
    builder_.pointwise({ScalarOp::Min}, {front(boxes), back(boxes)}, front(corners));
    builder_.pointwise({ScalarOp::Max}, {front(boxes), back(boxes)}, back(corners));
    return corners;
  }

  PlanBuilder& builder_;
  Shape shape_;
};

/// `corners` may have one class, which stands for all.
Suppression suppress(PlanBuilder& builder, const SuppressionRule& rule, const View& scores, const View& corners,
                     int64_t slots) {
  const int64_t lists = rule.lists_by_score ? scores.shape[0] : 1;
  Suppression step{.scores = scores,
                   .boxes = corners.broadcast_to({scores.shape[0], scores.shape[1], scores.shape[2], 4}),
                   .picks = builder.allocate(DataType::Int64, {lists, slots, 3}, row_major_order(3)),
                   .counts = builder.allocate(DataType::Int64, {lists}, row_major_order(1)),
                   .rule = rule};
  builder.add(step);
  return step;
}

void lower_selection(PlanBuilder& builder, const Call& call) {
  const Node& node = call.node;
  View boxes = with_unit_axes(builder.view(node.inputs[0]), 1);
  if (node.get_flag("center_point_box")) boxes = BoxMaths(builder, boxes.shape).corners_around(boxes);
  const Suppression step =
      suppress(builder, suppression_rule_of(call), builder.view(node.inputs[1]), boxes, node.get<int64_t>(kFixedRows));
  define_result(builder, node, step.picks);
  builder.define(node.outputs[1], step.counts);
}

/// As [images, 1 or classes, boxes, 4].
View decoded_boxes(PlanBuilder& builder, const Call& call, const DetectionPlugin& plugin) {
  const View given = builder.view(call.node.inputs[0]);
  View boxes = given.rank() == 3 ? with_unit_axes(given, 1) : given.permuted({0, 2, 1, 3});
  BoxMaths maths(builder, boxes.shape);
  if (call.has(2)) {
    const View anchors = with_unit_axes(builder.view(call.node.inputs[2]), 1);
    boxes = plugin.has_centers ? maths.centers_from(boxes, anchors) : maths.corners_from(boxes, anchors);
  }
  return plugin.has_centers ? maths.corners_around(boxes) : boxes;
}

/// What `table`, which starts with images, classes and boxes, has for each pick: [images, slots, its other axes].
View look_up(PlanBuilder& builder, const Node& node, const View& table, const View& picks) {
  Shape shape{picks.shape[0], picks.shape[1]};
  shape.insert(shape.end(), table.shape.begin() + 3, table.shape.end());
  const View found = builder.allocate(table.type, shape, row_major_order(shape.size()));
  builder.add(Indexing{.table = with_unit_axes(table, 3, 2),
                       .indices = with_unit_axes(picks, 2, table.rank() - 3),
                       .picks = found,
                       .subject = node.describe()});
  return found;
}

void lower_plugin(PlanBuilder& builder, const Call& call, const DetectionPlugin& plugin) {
  const Node& node = call.node;
  const int64_t slots = plugin.rule.most_kept;
  const Suppression step = suppress(builder, plugin.rule, builder.view(node.inputs[1]).permuted({0, 2, 1}),
                                    decoded_boxes(builder, call, plugin), slots);
  define_result(builder, node, in_type(builder, step.counts, DataType::Int32));

  const View used = builder.allocate(DataType::Float32, {step.counts.size(), slots}, row_major_order(2));
  builder.pointwise({ScalarOp::Less}, {counting(builder, slots), with_unit_axes(step.counts, 1)}, used);
  const auto define = [&](size_t output, const View& found, float unused, ScalarFunction activation = {}) {
    // Not in the working type: a half could not tell all classes apart.
    const DataType type =
        node.has_output(output) ? builder.graph().value(node.outputs[output]).type : DataType::Float32;
    const View result = builder.allocate(type, found.shape, row_major_order(found.rank()));
    builder.pointwise({ScalarOp::Where},
                      {with_unit_axes(used, 2, found.rank() - 2), found, builder.constant(Tensor::scalar(unused))},
                      result, activation);
    if (node.has_output(output)) builder.define(node.outputs[output], result);
  };

  define(1, look_up(builder, node, step.boxes, step.picks), 0,
         plugin.clips_boxes ? ScalarFunction{ScalarOp::Clip, 0, 1} : ScalarFunction{});
  const View scores = look_up(builder, node, step.scores, step.picks);
  if (plugin.has_logits) builder.pointwise({ScalarOp::Sigmoid}, {scores}, scores);
  define(2, scores, 0);
  define(3, step.picks.sliced(2, 1, 1).permuted({0, 1}), plugin.unused_class);
}

}  // namespace

bool lower_detection(PlanBuilder& builder, Layer& layer, const Call& call) {
  const Node& node = layer.node;
  if (!find_detection_op(node) || element_count(call.shape(1)) == 0) return false;
  if (const std::optional<DetectionPlugin> plugin = detection_plugin_of(node)) {
    lower_plugin(builder, call, *plugin);
    return true;
  }
  if (node.get_int(kFixedRows, 0) == 0) return false;
  lower_selection(builder, call);
  return true;
}

}  // namespace tandem
