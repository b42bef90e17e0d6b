#include "engine/precisions.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "quant/qdq.h"

namespace tandem {
namespace {

bool matches(std::string_view pattern, std::string_view name) {
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == name;
  return name.size() + 1 >= pattern.size() && name.starts_with(pattern.substr(0, star)) &&
         name.ends_with(pattern.substr(star + 1));
}

}  // namespace

Precision precision_of_build(const Graph& graph, const BuildOptions& options) {
  if (options.int8 && !quant::is_quantized(graph)) return Precision::Int8;
  return options.fp16 || options.dla_core ? Precision::Fp16 : Precision::Fp32;
}

Precisions::Precisions(const Graph& graph, const BuildOptions& options, std::vector<std::string>& notes)
    : build_(precision_of_build(graph, options)),
      allows_halves_(options.fp16 && !options.dla_core),
      must_obey_(options.precision_constraints == PrecisionConstraints::Obey) {
  if (options.layer_precisions.empty()) return;
  if (options.precision_constraints == PrecisionConstraints::None) {
    notes.emplace_back("As in trtexec, --layerPrecisions is ignored without --precisionConstraints=prefer or obey.");
    return;
  }
  std::vector<std::string_view> unknown;
  for (const auto& [name, precision] : options.layer_precisions) {
    if (precision == Precision::Int8 && !options.int8) invalid("'{}' is asked for in INT8. Add --int8.", name);
    if (precision == Precision::Fp32) allows_halves_ = false;
    exact_.emplace(name, precision);
    if (name.find('*') != std::string::npos) patterns_.emplace_back(name, precision);
    if (std::ranges::none_of(graph.nodes, [&](const Node& node) { return matches(name, node.name); }))
      unknown.push_back(name);
  }
  std::ranges::stable_sort(patterns_, std::greater(), [](const auto& entry) { return entry.first.size(); });
  if (!unknown.empty()) {
    notes.push_back(fmt::format("--layerPrecisions names no node with '{}'. `tandem check --verbose` lists them.",
                                fmt::join(unknown, "', '")));
  }
}

std::optional<Precision> Precisions::asked_for(const std::string& node) const {
  if (const auto found = exact_.find(node); found != exact_.end()) return found->second;
  for (const auto& [pattern, precision] : patterns_) {
    if (matches(pattern, node)) return precision;
  }
  return std::nullopt;
}

void Precisions::review(const Prepared& model, std::vector<std::string>& notes) const {
  if (build_ != Precision::Int8) return;
  const ScaleNeeds needs = scale_needs(model);
  if (needs.missing.empty()) return;
  for (const std::string& node : needs.nodes) {
    if (!must_obey_ || asked_for(node) != Precision::Int8) continue;
    refuse(
        "node '{}' must be in INT8, and the cache lacks a scale that it needs. `tandem check --calib` names them; "
        "calibrate again, or use --precisionConstraints=prefer.",
        node);
  }
  notes.push_back(
      fmt::format("{} of the {} tensors that need a scale have none, first '{}', so their layers are not in "
                  "INT8.",
                  needs.missing.size(), needs.needed.size(), needs.missing.front()));
}

void Precisions::narrow_the_rest(Graph& graph) const {
  for (Node& node : graph.nodes) {
    if (allows_halves_ && node.precision == Precision::Fp32) node.precision = Precision::Fp16;
  }
}

// Source: setTensorDynamicRange in samples/common/sampleEngines.cpp of NVIDIA/TensorRT.
Scales stand_in_scales(const Graph& graph) {
  constexpr float kInputRange = 2;
  constexpr float kResultRange = 4;
  Scales scales;
  for (const std::string& name : graph.inputs) scales[name] = kInputRange / kLargestInt8;
  for (const Node& node : graph.nodes) {
    for (const std::string& name : node.outputs)
      scales[name] = (node.op.ends_with("Pool") ? kInputRange : kResultRange) / kLargestInt8;
  }
  return scales;
}

}  // namespace tandem
