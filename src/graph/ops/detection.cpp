#include "graph/ops/detection.h"

#include <algorithm>

namespace tandem {
namespace {

std::vector<Pick> select(const Call& call) {
  const SuppressionRule rule = suppression_rule_of(call);
  const Shape& shape = call.shape(1);
  const bool has_centers = call.node.get_flag("center_point_box");
  const auto score_of = [&](const Pick& pick) {
    return static_cast<float>(call.tensor(1).real((pick[0] * shape[1] + pick[1]) * shape[2] + pick[2]));
  };
  const auto corners_of = [&](const Pick& pick) {
    const std::array<float, 4> box = box_at(call.tensor(0), pick[0] * shape[2] + pick[2]);
    return has_centers ? corners_around(box) : box;
  };
  std::vector<Pick> picks;
  for (int64_t image = 0; element_count(shape) > 0 && image < shape[0]; ++image)
    std::ranges::copy(suppress(rule, image, shape[1], shape[2], score_of, corners_of), std::back_inserter(picks));
  return picks;
}

std::vector<Value> infer_selection(const Call& call) {
  call.require_rank(0, 3, 3);
  call.require_rank(1, 3, 3);
  const Shape& scores = call.shape(1);
  if (!may_equal(call.shape(0), {scores[0], scores[2], 4}) || !is_floating(call.type(0)) ||
      !is_floating(call.type(1))) {
    invalid(
        "its boxes are {} {} and its scores {} {}, but they must be real numbers, batch x boxes x 4 and batch x "
        "classes x boxes",
        to_string(call.type(0)), to_string(call.shape(0)), to_string(call.type(1)), to_string(scores));
  }
  if (call.node.has(kFixedRows)) {
    return {{DataType::Int64, Shape{call.node.get<int64_t>(kFixedRows), 3}}, {DataType::Int64, Shape{1}}};
  }
  bool is_known = true;
  for (size_t input = 0; input < call.input_count(); ++input) is_known &= !call.is_variable(input);
  return {{DataType::Int64, Shape{is_known ? std::ssize(select(call)) : kDynamic, 3}}};
}

void evaluate_selection(const Call& call, std::span<Tensor> outputs) {
  const std::vector<Pick> picks = select(call);
  const int64_t rows = std::min(std::ssize(picks), outputs[0].shape()[0]);
  for (int64_t i = 0; i < outputs[0].size(); ++i) outputs[0].set_integer(i, i / 3 < rows ? picks[i / 3][i % 3] : 0);
  if (outputs.size() > 1) outputs[1].set_integer(0, rows);
}

}  // namespace

const OpDefinition* find_detection_op(const Node& node) {
  static constexpr OpDefinition kSelection{"NonMaxSuppression", 2, 5, infer_selection, evaluate_selection};
  if (node.is(kSelection.name)) return &kSelection;
  // TensorRT finds a plugin by its name, whatever the domain.
  const std::span<const OpDefinition> plugins = detection_plugin_ops();
  const auto found = std::ranges::find(plugins, node.op, &OpDefinition::name);
  return found == plugins.end() ? nullptr : &*found;
}

SuppressionRule suppression_rule_of(const Call& call) {
  SuppressionRule rule;
  if (call.has(2)) rule.most_kept = std::clamp<int64_t>(convert_element<int64_t>(call.scalar(2)), 0, call.shape(1)[2]);
  if (call.has(3)) rule.most_overlap = static_cast<float>(call.scalar(3));
  if (call.has(4)) rule.least_score = std::nextafter(static_cast<float>(call.scalar(4)), INFINITY);
  if (std::isnan(rule.most_overlap) || rule.most_overlap < 0 || rule.most_overlap > 1)
    invalid("its iou_threshold is {}, but must be from 0 to 1", rule.most_overlap);
  return rule;
}

int64_t most_selected_rows(const Call& call) {
  return element_count(Shape{call.shape(1)[0], call.shape(1)[1], suppression_rule_of(call).most_kept});
}

std::vector<Pick> suppress(const SuppressionRule& rule, int64_t image, int64_t classes, int64_t boxes,
                           const std::function<float(const Pick&)>& score_of,
                           const std::function<Corners(const Pick&)>& corners_of) {
  std::vector<std::vector<Pick>> contests(rule.joins_classes ? 1 : classes);
  for_each_index({classes, boxes}, [&](const Shape& index, int64_t) {
    const Pick pick{image, index[0], index[1]};
    if (rule.admits(score_of(pick), pick[1])) contests[rule.joins_classes ? 0 : pick[1]].push_back(pick);
  });

  std::vector<Pick> picks;
  for (std::vector<Pick>& contest : contests) {
    std::ranges::stable_sort(contest, std::greater<>(), score_of);
    contest.resize(std::min(std::ssize(contest), rule.most_candidates));
    std::vector<Candidate> kept;
    for (const Pick& pick : contest) {
      if (std::ssize(kept) == rule.most_kept) break;
      const Candidate candidate = Candidate::of(corners_of(pick), pick[1]);
      if (std::ranges::any_of(kept, [&](const Candidate& better) { return rule.suppresses(better, candidate); }))
        continue;
      kept.push_back(candidate);
      picks.push_back(pick);
    }
  }
  return picks;
}

std::array<float, 4> box_at(const Tensor& boxes, int64_t index) {
  std::array<float, 4> box{};
  for (int i = 0; i < 4; ++i) box[i] = static_cast<float>(boxes.real(4 * index + i));
  return box;
}

Corners corners_around(const std::array<float, 4>& box) {
  return {box[0] - box[2] / 2, box[1] - box[3] / 2, box[0] + box[2] / 2, box[1] + box[3] / 2};
}

}  // namespace tandem
