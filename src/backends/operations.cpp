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
std::vector<View> list(const HostCall& op) { return joined(op.inputs, op.outputs); }

}  // namespace

std::vector<View> views_of(const Operation& operation) {
  return std::visit([](const auto& op) { return list(op); }, operation);
}

}  // namespace tandem
