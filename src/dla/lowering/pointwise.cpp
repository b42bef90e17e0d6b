// Ops that compute each element of the result from the elements at the same place.

#include "dla/lowering/import.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/normalization.h"

namespace tandem::dla {
namespace {

template <LayerKind kKind>
void import_as(Import& import) {
  import.add(import.own(kKind));
}

/// The parser gives all operands the result's rank.
Layer joining(Import& import, LayerKind kind) {
  Layer layer = import.own(kind);
  for (Operand& input : layer.inputs) input = import.broadcast(input, layer.outputs.front().rank());
  return layer;
}

template <LayerKind kKind>
void import_joining(Import& import) {
  import.add(joining(import, kKind));
}

/// Whether the builder turns a constant operand into the weights of a Scale, which all samples share. A log shows that
/// it does not for a constant that two layers read.
bool becomes_scale(const Import& import, const Layer& layer) {
  if (!import.node.is("Add") && !import.node.is("Mul")) return false;
  const size_t index = layer.inputs[0].is_constant ? 0 : 1;
  const Operand& weights = layer.inputs[index];
  return weights.is_constant && !import.is_shared(index) && batch_of(weights.shape()) == 1 &&
         layer.inputs[1 - index].shape() == layer.outputs.front().shape();
}

void import_arithmetic(Import& import) {
  // A Sum, Max or Min of one input is a copy.
  if (import.node.inputs.size() == 1) {
    Layer copy = import.own(LayerKind::Unsupported);
    copy.op = "Identity";
    import.add(std::move(copy));
    return;
  }
  Layer layer = joining(import, LayerKind::ElementWise);
  if (becomes_scale(import, layer)) layer.kind = LayerKind::Scale;
  import.add(std::move(layer));
}

void import_clip(Import& import) {
  Layer layer = import.own_of_data(LayerKind::Activation);
  if (const auto clip = scalar_function_of(import.call)) {
    layer.clip_low = clip->alpha;
    layer.clip_high = clip->beta;
  } else {
    // A Max and a Min, which are alike to the rules.
    layer = joining(import, LayerKind::ElementWise);
  }
  import.add(std::move(layer));
}

/// x * HardSigmoid(x), or x * Tanh(Softplus(x)). The node goes where its first function does.
void import_gated(Import& import) {
  const Operand x = import.input(0);
  Layer first = import.own(LayerKind::Activation);
  first.op = import.node.is("Mish") ? "Softplus" : "HardSigmoid";
  Operand gate = first.outputs.front() = import.temporary(x.shape());
  import.add(std::move(first));
  if (import.node.is("Mish")) {
    const Operand bent = import.temporary(x.shape());
    import.add(import.inserted(LayerKind::Activation, "Tanh", {std::exchange(gate, bent)}, bent));
  }
  import.add(import.inserted(LayerKind::ElementWise, "Mul", {x, gate}, import.output()));
}

/// A sum, then a product with a constant.
void import_mean(Import& import) {
  Layer sum = joining(import, LayerKind::ElementWise);
  const Operand total = sum.outputs.front() = import.temporary(import.output().shape());
  import.add(std::move(sum));
  import.note_constant();
  import.add(import.inserted(LayerKind::Scale, "Mul", {total}, import.output()));
}

void import_batch_norm(Import& import) {
  if (is_training(import.node)) {
    import.add(import.own(LayerKind::Normalization));
    return;
  }
  Layer layer = import.own_of_data(LayerKind::Scale);
  if (layer.inputs.size() > 1) {
    layer.kind = LayerKind::Undecided;
    layer.uncovered = "BatchNormalization with statistics computed at run time";
  }
  Shape shape = import.input(0).shape();
  if (shape.size() >= kNativeRank) {
    import.add(std::move(layer));
    return;
  }
  shape.resize(kNativeRank, 1);
  import.add_reshaped(std::move(layer), shape, shape);
}

}  // namespace

std::vector<Importer> pointwise_importers() {
  using enum LayerKind;
  return {
      {{"Celu", "Elu", "Gelu", "HardSigmoid", "LeakyRelu", "Relu", "Selu", "Sigmoid", "Softplus", "Softsign", "Tanh",
        "ThresholdedRelu"},
       import_as<Activation>},
      {{"Clip"}, import_clip},
      {{"HardSwish", "Mish"}, import_gated},
      {{"PRelu"}, import_joining<ParametricRelu>},
      {{"BatchNormalization"}, import_batch_norm},
      {{"Add", "Div", "Max", "Min", "Mul", "Pow", "Sub", "Sum"}, import_arithmetic},
      {{"Mean"}, import_mean},
      {{"Equal", "Greater", "Less"}, import_joining<Comparison>},
      {{"Cast", "CastLike"}, import_as<Cast>},
      {{"Abs",   "Acos", "Acosh", "Asin", "Asinh",      "Atan",  "Atanh", "Ceil", "Cos",  "Cosh", "Erf", "Exp",
        "Floor", "Log",  "Neg",   "Not",  "Reciprocal", "Round", "Sign",  "Sin",  "Sinh", "Sqrt", "Tan"},
       import_as<Unary>},
  };
}

}  // namespace tandem::dla
