// Ops that move or resample elements.

#include "graph/ops/movement.h"

#include <algorithm>

#include "dla/lowering/import.h"
#include "dla/lowering/shuffles.h"
#include "graph/ops/sampling.h"

namespace tandem::dla {
namespace {

Layer shuffle(const Import& import, Shuffling shuffling) {
  Layer layer = import.own_of_data(LayerKind::Shuffle);
  layer.shuffling = std::move(shuffling);
  return layer;
}

void import_reshape(Import& import) {
  import.add(shuffle(import, {.reshapes = true, .stages = {import.input(0).shape(), import.output().shape()}}));
}

/// The older parsers only give the tensor another name, which is a Shuffle that moves nothing.
void import_copy(Import& import) {
  import.is_from_onnx() ? import.add(import.own(LayerKind::Unsupported)) : import_reshape(import);
}

void import_transpose(Import& import) {
  Permutation permutation = transpose_permutation(import.call);
  if (std::ranges::is_sorted(permutation)) permutation.clear();
  import.add(shuffle(import, {.first = permutation, .stages = {import.input(0).shape(), import.output().shape()}}));
}

/// One Shuffle splits the blocks off and transposes, and a second joins the axes.
void import_block_shuffle(Import& import) {
  const BlockShuffle blocks = block_shuffle_of(import.call);
  const Shape transposed = permuted(blocks.split, blocks.permutation);
  Layer first =
      shuffle(import, {.reshapes = true, .second = blocks.permutation, .stages = {import.call.shape(0), transposed}});
  const Operand middle = first.outputs.front() = import.temporary(transposed);
  Layer second = inserted_reshape("reshape_after_" + first.name, first.made_for, middle, import.output());
  import.add(std::move(first));
  import.add(std::move(second));
}

void import_concatenation(Import& import) {
  Layer layer = import.own(LayerKind::Concatenation);
  layer.axes = {import.call.axis(1)};
  for (const Operand& input : layer.inputs) {
    if (input.is_constant) import.note_constant();
  }
  import.add(std::move(layer));
}

void import_slice(Import& import) {
  Layer layer = import.own_of_data(LayerKind::Slice);
  const Shape& from = import.call.shape(0);
  const Shape& to = layer.outputs.front().shape();
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (!may_equal(from[axis], to[axis])) layer.axes.push_back(axis);
  }
  if (import.call.is_constant(4)) layer.steps = import.call.list(4);
  import.add(std::move(layer));
}

/// One Slice for each part.
void import_split(Import& import) {
  Layer layer = import.own_of_data(LayerKind::Slice);
  layer.axes = {import.call.axis(0)};
  for (Operand& part : std::exchange(layer.outputs, {})) {
    layer.outputs = {std::move(part)};
    import.add(layer);
  }
}

std::vector<float> stored_scales(const Import& import) {
  const Call& call = import.call;
  if (!import.is_stored(2) || call.tensor(2).size() == 0) return {};
  std::vector<float> given = call.tensor(2).to_floats();
  if (!call.node.has("axes")) return given;
  std::vector<float> scales(call.rank(0), 1);
  const Shape axes = call.node.get_ints("axes");
  for (size_t i = 0; i < std::min(axes.size(), given.size()); ++i)
    scales[resolve_axis(axes[i], call.rank(0))] = given[i];
  return scales;
}

void import_resize(Import& import) {
  const Node& node = import.node;
  Layer layer = import.own_of_data(LayerKind::Resize);
  const std::string rounding = node.get_string("nearest_mode", "round_prefer_floor");
  layer.resampling = {.mode = node.get_string("mode", "nearest"),
                      .coordinates = node.get_string("coordinate_transformation_mode", "half_pixel"),
                      .rounding = rounding == kCeilIfShrinking ? "floor" : rounding,
                      .scales = stored_scales(import)};
  import.add(std::move(layer));
}

}  // namespace

std::vector<Importer> movement_importers() {
  return {
      {{"Flatten", "Reshape", "Squeeze", "Unsqueeze"}, import_reshape},
      {{"Identity"}, import_copy},
      {{"Transpose"}, import_transpose},
      {{"DepthToSpace", "SpaceToDepth"}, import_block_shuffle},
      {{"Concat"}, import_concatenation},
      {{"Slice"}, import_slice},
      {{"Split"}, import_split},
      {{"Resize"}, import_resize},
  };
}

}  // namespace tandem::dla
