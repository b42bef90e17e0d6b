#pragma once

#include "engine/planner/plan_builder.h"
#include "graph/layer.h"
#include "graph/op.h"

// One function for each family of ops. It defines the views of the node's outputs and returns true, or declines with
// false. Whatever it fuses of the layer's bias, residual and activation it takes out of the layer; the planner adds
// the rest as steps of their own. No input or output that is not a parameter is empty.
namespace tandem {

bool lower_convolution(PlanBuilder& builder, Layer& layer, const Call& call);
bool lower_pooling(PlanBuilder& builder, Layer& layer, const Call& call);
bool lower_product(PlanBuilder& builder, Layer& layer, const Call& call);
bool lower_pointwise(PlanBuilder& builder, Layer& layer, const Call& call);
bool lower_movement(PlanBuilder& builder, Layer& layer, const Call& call);
bool lower_rows(PlanBuilder& builder, Layer& layer, const Call& call);
bool lower_sampling(PlanBuilder& builder, Layer& layer, const Call& call);
bool lower_grid_sample(PlanBuilder& builder, Layer& layer, const Call& call);
bool lower_indexing(PlanBuilder& builder, Layer& layer, const Call& call);
bool lower_integer_reduction(PlanBuilder& builder, Layer& layer, const Call& call);
bool lower_local_response(PlanBuilder& builder, Layer& layer, const Call& call);
bool lower_detection(PlanBuilder& builder, Layer& layer, const Call& call);

/// Takes any node with a definition, and empty tensors too.
void lower_to_host_call(PlanBuilder& builder, const Call& call);

void lower_probe(PlanBuilder& builder, const Probe& probe);

/// If there is a result, gives it the shape of the node's first output and defines that as it.
bool define_result(PlanBuilder& builder, const Node& node, const std::optional<View>& result);

/// The node's third input, or else the layer's bias.
std::optional<View> take_bias(PlanBuilder& builder, Layer& layer);

/// Takes the bias and the layer's residual and activation, for an operation that writes `output`, which is dense in
/// `order` and is the node's result under another shape.
Epilogue take_epilogue(PlanBuilder& builder, Layer& layer, const View& output, const AxisOrder& order);

/// Adds the layer as a flexible convolution if it can be one: a Conv in float16 or int8, a product only in int8.
/// `convolution` has its input as it is stored, and of its output the shape. The node's weights have their output
/// channels on `channel_axis`, and its result is to lie in `order`.
bool add_flexible(PlanBuilder& builder, Layer& layer, Convolution convolution, size_t channel_axis,
                  const AxisOrder& order);

}  // namespace tandem
