#include "engine/builder.h"

#include <algorithm>
#include <set>

#include "backends/dla/emulator.h"
#include "dla/placement.h"
#include "engine/engine_file.h"
#include "engine/precisions.h"
#include "engine/shape_ranges.h"
#include "engine/specialization.h"
#include "graph/inference.h"
#include "passes/passes.h"

namespace tandem {
namespace {

dla::Target target_with_core(const TargetOptions& options, int core) {
  dla::Target target = dla::resolve_target(options);
  if (target.dla_cores == 0)
    refuse("the {} has no DLA. Leave out --useDLACore, or choose another --board.", target.board_name);
  if (core < 0 || core >= target.dla_cores) {
    invalid("the {} has no DLA core {}. Its cores are 0 to {}.", target.board_name, core, target.dla_cores - 1);
  }
  return target;
}

void require_all_on_dla(const Graph& graph, const dla::Placement& placement) {
  if (placement.gpu_layers == 0) return;
  const auto is_on_gpu = [](const dla::Layer& layer) { return !layer.subgraph; };
  const dla::Layer& layer = *std::ranges::find_if(placement.network.layers, is_on_gpu);
  const std::string subject = layer.is_inserted()
                                  ? "a layer that TensorRT inserts for " + graph.nodes[layer.made_for].describe()
                                  : graph.nodes[layer.nodes.front()].describe();
  const size_t others = placement.gpu_layers - 1;
  refuse(
      "GPU fallback is off, and {} is predicted not to run on the DLA: {} [{}].{} Add --allowGPUFallback, or see all "
      "causes with `tandem check`.",
      subject, layer.reasons.front().message, layer.reasons.front().rule,
      others > 0 ? fmt::format(" The same goes for {} more.", others) : "");
}

/// `placed` is the same graph, at the shapes that TensorRT sees.
EngineInfo::Dla place_on_dla(Graph& graph, const Graph& placed, const BuildOptions& options,
                             const Precisions& precisions) {
  const dla::Target target = target_with_core(options.target, *options.dla_core);
  const dla::Placement placement = dla::place(placed, target, precisions.of_build());
  if (!options.allow_gpu_fallback) require_all_on_dla(placed, placement);
  mark_devices(graph, placement);
  for (Node& node : graph.nodes) {
    if (options.gpu_layers.contains(node.name)) node.device = Device::Gpu;
    if (node.device != Device::Dla || precisions.of(node) != Precision::Fp32) continue;
    if (!options.allow_gpu_fallback)
      refuse("{} is asked for in FP32, which the DLA lacks. Add --allowGPUFallback, or ask for FP16.", node.describe());
    node.device = Device::Gpu;
  }
  return {*options.dla_core, target.board, to_string(target.trt), to_string(target), placement.dla_subgraphs};
}

}  // namespace

EngineInfo identity_of(const Graph& graph, const BuildOptions& options) {
  const Precision precision = precision_of_build(graph, options);
  std::string scales;
  std::string layers;
  if (precision == Precision::Int8) {
    for (const auto& [tensor, scale] : graph.scales) scales += fmt::format("{}\n{}\n", tensor, scale);
  }
  if (options.precision_constraints != PrecisionConstraints::None) {
    for (const auto& [layer, asked] : options.layer_precisions)
      layers += fmt::format("{}\n{}\n", layer, fmt::underlying(asked));
  }
  if (options.dla_core) {
    for (const std::string& layer : options.gpu_layers) layers += layer + '\n';
  }
  return {.built_by = TANDEM_VERSION,
          .model_fingerprint = fingerprint(graph),
          .scales_fingerprint = fingerprint(scales),
          .layers_fingerprint = fingerprint(layers),
          .precision = precision};
}

Engine build_engine(Graph graph, const std::string& model_name, const BuildOptions& options, const RunShapes& run,
                    std::vector<std::string>& notes) {
  const Precisions precisions(graph, options, notes);
  EngineInfo info = identity_of(graph, options);
  info.model_name = model_name;
  set_shape_ranges(info, graph, options, run, notes);
  graph = with_shapes(std::move(graph), fixed_dimensions(info.ranges));
  require_runnable_ops(graph);

  // Placement needs the file's nodes, folded ones included.
  if (options.dla_core) {
    // With --maxBatch, as with TensorRT's implicit batch, the DLA is compiled for the largest one.
    const bool implicit_batch = options.min_shapes.empty() && options.max_shapes.empty();
    info.dla = place_on_dla(graph, implicit_batch ? with_shapes(graph, corner(info.ranges, &ShapeRange::max)) : graph,
                            options, precisions);
  } else if (options.target.is_given()) {
    notes.push_back(fmt::format("Without --useDLACore, the target ({}) changes nothing.",
                                to_string(dla::resolve_target(options.target))));
  }

  Prepared model = prepare(std::move(graph), [&](const Node& node) { return precisions.of(node); });
  precisions.review(model, notes);
  graph = std::move(model.graph);
  precisions.narrow_the_rest(graph);
  emulator::round_weights(graph);
  remove_dead_nodes(graph);

  // An engine that is saved must also run.
  for (const InputShapes& shapes :
       std::set{corner(info.ranges, &ShapeRange::min), corner(info.ranges, &ShapeRange::opt),
                corner(info.ranges, &ShapeRange::max)}) {
    specialize(graph, shapes);
  }
  return {std::move(info), std::move(graph)};
}

bool sets_shapes(const BuildOptions& options) {
  return options.max_batch || !options.min_shapes.empty() || !options.opt_shapes.empty() || !options.max_shapes.empty();
}

bool asks_for_another_engine(const BuildOptions& options, const EngineInfo& built) {
  if (options.target.is_given()) {
    const dla::Target target = dla::resolve_target(options.target);
    if (!built.dla || built.dla->board != target.board || built.dla->trt != to_string(target.trt)) return true;
  }
  return (options.fp16 && built.precision == Precision::Fp32) || (options.int8 && built.precision != Precision::Int8) ||
         !options.calib.empty() || !options.layer_precisions.empty() ||
         (options.dla_core && (!built.dla || built.dla->core != *options.dla_core)) || sets_shapes(options);
}

}  // namespace tandem
