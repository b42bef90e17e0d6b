#include "engine/accuracy/comparison.h"

#include <algorithm>

#include "backends/dla/emulator.h"
#include "engine/accuracy/error_sums.h"
#include "passes/passes.h"
#include "passes/rewriter.h"
#include "quant/op_ranges.h"
#include "quant/sensitivity.h"

namespace tandem {
namespace {

using NewNames = std::unordered_map<std::string, std::string>;

struct Tally {
  ErrorSums total;
  ErrorSums own;
  ErrorSums inherited;
  int64_t values = 0;
  int64_t overflow = 0;
  int64_t saturation = 0;

  /// Counts the values that lie past the ends of the format.
  void count_losses(std::span<const float> exact, ScalarFunction format) {
    const bool is_int8 = format.op == ScalarOp::RoundToInt8;
    if (!is_int8 && format.op != ScalarOp::SaturateToHalf) return;
    const float high = is_int8 ? (kLargestInt8 + 0.5F) * format.alpha : kLargestHalf;
    const float low = is_int8 ? -high - format.alpha : -high;
    int64_t count = 0;
    for (const float value : exact) count += static_cast<int>(value > high) + static_cast<int>(value < low);
    (is_int8 ? saturation : overflow) += count;
  }
};

ScalarFunction format_of_result(const Layer& layer, size_t output) {
  if (layer.node.device == Device::Dla) return layer.roundings[output];
  // The GPU's halves are not emulated, but what would not fit in one is worth knowing.
  return {layer.node.precision == Precision::Fp16 ? ScalarOp::SaturateToHalf : ScalarOp::Identity};
}

class Comparer {
 public:
  explicit Comparer(const Prepared& model)
      : model_(model),
        uses_(model.graph),
        joint_{model.graph},
        tallies_(model.layers.size()),
        outputs_(model.graph.outputs.size()) {
    emulator::round_weights(joint_.graph);
    ignore_what_readers_do();
    size_t index = 0;
    for (Layer& emulated : emulator::round_activations(joint_.graph, fuse_layers(joint_.graph))) {
      if (emulated.members.empty()) {
        watch_entry(emulated, tallies_[index]);
      } else {
        add_exact_twins(emulated, model.layers[index], tallies_[index]);
        ++index;
      }
      joint_.layers.push_back(std::move(emulated));
    }
    watch_outputs();
  }

  Comparison run(const Experiment& experiment) {
    experiment.run_all("Comparing", std::move(joint_));
    Comparison comparison;
    for (size_t index = 0; const ErrorSums& sums : outputs_)
      comparison.outputs.push_back(
          {model_.graph.outputs[index++], sums.cosine(), sums.largest_error(), sums.sqnr_db()});
    for (size_t index = 0; const Tally& tally : tallies_)
      comparison.layers.push_back(accuracy_of(model_.layers[index++].node, tally));
    return comparison;
  }

 private:
  /// What a SiLU or a clip makes no difference of is no error, and calibration lets it saturate.
  void ignore_what_readers_do() {
    const auto sensitivities = quant::sensitivities(model_.graph);
    for (size_t index = 0; index < tallies_.size(); ++index) {
      const std::vector<std::string>& results = model_.layers[index].node.outputs;
      const auto found = sensitivities.find(results[0]);
      if (results.size() > 1 || found == sensitivities.end()) continue;
      Tally& tally = tallies_[index];
      const bool is_shielded = quant::may_overflow(model_.graph, uses_, results[0]);
      const float low = std::max(found->second.low, is_shielded ? -kLargestHalf : -INFINITY);
      const float high = std::min(found->second.high, is_shielded ? kLargestHalf : INFINITY);
      for (ErrorSums* sums : {&tally.total, &tally.own, &tally.inherited}) sums->bound(low, high);
    }
  }

  void watch_outputs() {
    Layer& end = joint_.layers.emplace_back(Node{.name = "the outputs"});
    for (size_t index = 0; const std::string& name : std::exchange(joint_.graph.outputs, {})) {
      const auto see = [&sums = outputs_[index++]](std::span<const Tensor> seen) { sums.add(seen[0], seen[1]); };
      end.probes.push_back({{in_fp32_model_.contains(name) ? in_fp32_model_[name] : name, name}, see});
    }
  }

  /// Rounding a tensor on its way in is part of the work of the first layer that reads it.
  static void watch_entry(Layer& rounding, Tally& tally) {
    const auto see = [&tally, format = rounding.roundings[0]](std::span<const Tensor> seen) {
      tally.count_losses(seen[0].elements<float>(), format);
    };
    rounding.probes.push_back({rounding.node.inputs, see});
  }

  /// Adds a copy of the layer that reads and writes under these names. Its results get theirs here.
  void add_copy(Layer layer, NewNames& names, std::string_view suffix) {
    Graph& graph = joint_.graph;
    for (const std::string& name : layer.node.outputs) {
      if (!name.empty()) names[name] = graph.add_value(fmt::format("{}/{}", name, suffix), graph.value(name));
    }
    rename_values(layer.node, names);
    if (names.contains(layer.residual)) layer.residual = names[layer.residual];
    joint_.layers.push_back(std::move(layer));
  }

  void add_exact_twins(Layer& emulated, const Layer& exact, Tally& tally) {
    NewNames unrounded;
    add_copy(exact, in_fp32_model_, "fp32");
    add_copy(exact, unrounded, "unrounded");
    for (size_t output = 0; output < exact.node.outputs.size(); ++output) {
      const std::string& name = exact.node.outputs[output];
      if (name.empty()) continue;
      ScalarFunction format = format_of_result(emulated, output);
      if (format.op == ScalarOp::SaturateToHalf && quant::may_overflow(model_.graph, uses_, name)) format = {};
      const auto see = [&tally, format](std::span<const Tensor> seen) {
        tally.total.add(seen[0], seen[2]);
        tally.inherited.add(seen[0], seen[1]);
        tally.own.add(seen[1], seen[2]);
        tally.values += seen[0].size();
        tally.count_losses(seen[1].elements<float>(), format);
      };
      emulated.probes.push_back({{in_fp32_model_[name], unrounded[name], name}, see});
    }

    if (exact.node.precision != Precision::Fp16 || exact.node.is("Clip")) return;
    for (const std::string& name : exact.node.reads()) {
      const Tensor* weights = model_.graph.constant(name);
      if (weights != nullptr && weights->type() == DataType::Float32)
        tally.count_losses(weights->elements<float>(), {ScalarOp::SaturateToHalf});
    }
  }

  LayerAccuracy accuracy_of(const Node& node, const Tally& tally) const {
    LayerAccuracy layer{.op = node.op,
                        .device = node.device,
                        .precision = node.precision,
                        .cosine = tally.total.cosine(),
                        .sqnr_db = tally.total.sqnr_db(),
                        .own_sqnr_db = tally.own.sqnr_db(),
                        .inherited_sqnr_db = tally.inherited.sqnr_db(),
                        .range = tally.total.largest_expected(),
                        .values = tally.values,
                        .overflow = tally.overflow,
                        .saturation = tally.saturation};
    for (const Origin& origin : node.origins) layer.nodes.push_back(origin.name);
    layer.name = layer.nodes.empty() ? node.name : layer.nodes.front();
    const auto scale = model_.graph.scales.find(node.outputs[0]);
    if (node.device == Device::Dla && node.precision == Precision::Int8 && scale != model_.graph.scales.end())
      layer.scale = scale->second;
    return layer;
  }

  const Prepared& model_;
  Uses uses_;
  Specialization joint_;  ///< All three kinds of layer.
  std::vector<Tally> tallies_;
  std::vector<ErrorSums> outputs_;
  NewNames in_fp32_model_;
};

}  // namespace

Comparison compare_layers(const Prepared& model, const Experiment& experiment) {
  return Comparer(model).run(experiment);
}

}  // namespace tandem
