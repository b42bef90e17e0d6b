#include "backends/operations.h"

namespace tandem {
namespace {

std::vector<View> with_epilogue(std::vector<View> views, const Epilogue& epilogue) {
  if (epilogue.bias) views.push_back(*epilogue.bias);
  if (epilogue.scales) views.push_back(*epilogue.scales);
  if (epilogue.residual) views.push_back(*epilogue.residual);
  return views;
}

std::vector<View> joined(std::vector<View> views, const std::vector<View>& more) {
  views.insert(views.end(), more.begin(), more.end());
  return views;
}

std::vector<View> list(const Convolution& op) { return with_epilogue({op.input, op.weights, op.output}, op.epilogue); }
std::vector<View> list(const Pooling& op) { return {op.input, op.output}; }
std::vector<View> list(const MatrixProduct& op) { return with_epilogue({op.left, op.right, op.output}, op.epilogue); }
std::vector<View> list(const Pointwise& op) { return joined(op.inputs, {op.output}); }
std::vector<View> list(const Reduction& op) { return {op.rows.input, op.rows.output}; }
std::vector<View> list(const Normalization& op) { return {op.rows.input, op.rows.output}; }
std::vector<View> list(const Resampling& op) { return {op.input, op.output}; }
std::vector<View> list(const GridSampling& op) { return {op.input, op.grid, op.output}; }
std::vector<View> list(const Indexing& op) { return {op.table, op.indices, op.picks}; }
std::vector<View> list(const Ranking& op) { return {op.input, op.values, op.positions}; }
std::vector<View> list(const Suppression& op) { return {op.scores, op.boxes, op.picks, op.counts}; }
std::vector<View> list(const HostCall& op) { return joined(op.inputs, op.outputs); }

}  // namespace

std::array<View, 3> Indexing::walked_views() const {
  // The first view sets the order of the walk, which decides between picks that are scattered to one place.
  std::array views{scatter ? dense_view(picks.type, picks.shape, row_major_order(picks.rank())) : picks, picks,
                   table.permuted(axes_between(tuple_length(), table.rank())).broadcast_to(picks.shape),
                   indices.permuted(axes_between(0, picks.rank())).broadcast_to(picks.shape)};
  coalesce(views);
  return {views[1], views[2], views[3]};
}

std::vector<View> views_of(const Operation& operation) {
  return std::visit([](const auto& op) { return list(op); }, operation);
}

}  // namespace tandem
