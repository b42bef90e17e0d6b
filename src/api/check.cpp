#include "tandem/check.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "api/check_graph.h"
#include "dla/boundaries.h"
#include "dla/causes/causes.h"
#include "dla/cost/latency.h"
#include "dla/parser/parser.h"
#include "dla/placement.h"
#include "dla/rules/families.h"
#include "dla/work_shares.h"
#include "engine/preparation.h"
#include "formats/file_kind.h"
#include "formats/model.h"
#include "formats/model_format.h"
#include "logs/board/learning.h"
#include "system/files.h"
#include "tandem/shell.h"

namespace tandem {
namespace {

const std::string& name_of(const Graph& graph, size_t node) { return graph.nodes[node].origins.front().name; }

Verdict verdict_of(const dla::Placement& placement) {
  if (placement.dla_subgraphs == 0) return Verdict::Gpu;
  return placement.gpu_layers == 0 ? Verdict::Dla : Verdict::Mixed;
}

void add_inputs(CheckResult& result, const Graph& graph) {
  for (const std::string& name : graph.inputs) {
    if (const auto& shape = graph.value(name).shape) {
      result.input_shapes.emplace(name, *shape);
    } else {
      result.inputs_of_unknown_rank.push_back(name);
    }
  }
}

std::vector<NodeTensor> node_tensors(const Graph& graph, const std::vector<std::string>& names) {
  std::vector<NodeTensor> tensors;
  for (const std::string& name : names) {
    if (name.empty()) continue;
    const Value& value = graph.value(name);
    tensors.push_back({name, std::string(to_string(value.type)), value.shape, value.constant.has_value()});
  }
  return tensors;
}

std::vector<CheckedNode> checked_nodes(const Graph& graph, const dla::Placement& placement) {
  std::vector<CheckedNode> nodes;
  nodes.reserve(graph.nodes.size());
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    const Origin& origin = node.origins.front();
    const dla::NodePlacement& placed = placement.nodes[index];
    nodes.push_back({origin.name, origin.op, placed.site, placed.subgraph, placed.reasons, placed.is_uncertain(),
                     node_tensors(graph, node.inputs), node_tensors(graph, node.outputs)});
  }
  return nodes;
}

std::vector<InsertedLayer> inserted_layers(const Graph& graph, const dla::Network& network) {
  std::vector<InsertedLayer> inserted;
  for (const dla::Layer& layer : network.layers) {
    if (!layer.is_inserted()) continue;
    inserted.push_back({.name = layer.name,
                        .op = std::string(reported_op(layer)),
                        .node = name_of(graph, layer.made_for),
                        .input_shape = layer.inputs.front().shape(),
                        .output_shape = layer.outputs.front().shape(),
                        .site = layer.subgraph ? Site::Dla : Site::Gpu,
                        .subgraph = layer.subgraph,
                        .reasons = layer.reasons});
  }
  return inserted;
}

std::vector<BuildTimeLayer> build_time_layers(const Graph& graph, const dla::Network& network) {
  std::vector<BuildTimeLayer> layers;
  layers.reserve(network.scaffolds.size());
  for (const dla::Scaffold& scaffold : network.scaffolds)
    layers.push_back({std::string(scaffold.kind), name_of(graph, scaffold.made_for)});
  return layers;
}

std::vector<Crossing> crossings(const std::vector<const dla::Operand*>& tensors, Precision precision) {
  std::vector<Crossing> list;
  for (const dla::Operand* tensor : tensors) {
    const double bytes = tensor->elements() * dla::bytes_per_element(precision);
    list.push_back({tensor->name, tensor->shape(), static_cast<uint64_t>(bytes)});
  }
  return list;
}

std::vector<DlaSubgraph> subgraphs_of(const Graph& graph, const dla::Placement& placement,
                                      const std::vector<double>& shares, Precision precision) {
  std::vector<DlaSubgraph> subgraphs;
  for (const dla::Boundary& boundary : dla::boundaries_of(placement)) {
    subgraphs.push_back({.mac_share = shares[subgraphs.size()],
                         .inputs = crossings(boundary.inputs, precision),
                         .outputs = crossings(boundary.outputs, precision)});
  }
  for (const dla::Layer& layer : placement.network.layers) {
    if (!layer.subgraph) continue;
    DlaSubgraph& subgraph = subgraphs[*layer.subgraph];
    if (subgraph.layers++ == 0) subgraph.first_node = name_of(graph, layer.made_for);
    subgraph.last_node = name_of(graph, layer.is_inserted() ? layer.made_for : layer.nodes.back());
  }
  return subgraphs;
}

bool parses(const Graph& graph, dla::Version trt) {
  return std::ranges::none_of(dla::parser_objections(graph, trt), &dla::Objection::is_fatal);
}

std::string accepting_jetpack(const Graph& graph, const dla::Target& target) {
  for (const dla::Target& other : dla::jetpack_targets(target.board)) {
    const bool loses_dla = dla::rule_with_id(dla::kTrtWithoutDla).scope.includes(other);
    if (target.trt < other.trt && !loses_dla && parses(graph, other.trt)) return other.jetpack;
  }
  return {};
}

void add_objections(CheckResult& result, std::span<const dla::Objection> objections) {
  for (const dla::Objection& objection : objections) {
    CheckedNode* node = objection.node ? &result.nodes[*objection.node] : nullptr;
    if (node) node->reasons.push_back(objection.reason);
    if (objection.is_fatal)
      result.rejections.push_back({node ? node->name : "", objection.attribute, objection.reason});
  }
}

std::vector<logs::Record> read_records(const std::vector<std::filesystem::path>& paths) {
  constexpr size_t kMostBytes = 32 << 20;
  std::vector<logs::Record> records;
  for (const std::filesystem::path& path : paths) {
    records.push_back(concerning(path.string(), [&] {
      reject_mistaken_file(path, "Give a file that `tandem board --save` wrote.");
      return logs::parse_record(read_whole_file(path, kMostBytes));
    }));
    records.back().name = path.string();
  }
  return records;
}

/// A caffemodel that the importer had to look for is named, since trtexec will not look.
ModelFile with_weights_found(ModelFile model, const Graph& graph) {
  if (graph.parser != Parser::Caffe || !model.weights.empty() || graph.data_files.size() != 1) return model;
  const std::filesystem::path found = *graph.data_files.begin();
  if (found != model.path && found != sibling_of(model, ".caffemodel")) model.weights = found;
  return model;
}

/// Drops from each node the tensors that only pass between its own parts.
void drop_inner_tensors(std::vector<CheckedNode>& nodes, const std::vector<std::string>& outputs) {
  std::unordered_map<std::string, size_t> last_readers;
  for (size_t index = 0; index < nodes.size(); ++index) {
    for (const NodeTensor& input : nodes[index].inputs) last_readers[input.name] = index;
  }
  for (const std::string& output : outputs) last_readers[output] = nodes.size();

  for (size_t index = 0; index < nodes.size(); ++index) {
    CheckedNode& node = nodes[index];
    std::unordered_set<std::string> known;
    for (const NodeTensor& output : node.outputs) known.insert(output.name);
    std::vector<NodeTensor> inputs;
    for (NodeTensor& input : node.inputs) {
      if (known.insert(input.name).second) inputs.push_back(std::move(input));
    }
    node.inputs = std::move(inputs);
    std::erase_if(node.outputs, [&](const NodeTensor& output) {
      const auto reader = last_readers.find(output.name);
      return reader != last_readers.end() && reader->second == index;
    });
  }
}

/// Nodes in a row that share a name are one layer of Caffe or UFF, which is on the GPU if a part of it is.
std::vector<CheckedNode> joined_by_name(std::vector<CheckedNode> parts, const std::vector<std::string>& outputs) {
  std::vector<CheckedNode> nodes;
  for (CheckedNode& part : parts) {
    if (nodes.empty() || nodes.back().name != part.name) {
      nodes.push_back(std::move(part));
      continue;
    }
    CheckedNode& layer = nodes.back();
    std::ranges::move(part.inputs, std::back_inserter(layer.inputs));
    std::ranges::move(part.outputs, std::back_inserter(layer.outputs));
    if (layer.site == Site::Gpu || part.site == Site::Folded) continue;
    part.inputs = std::move(layer.inputs);
    part.outputs = std::move(layer.outputs);
    layer = std::move(part);
  }
  drop_inner_tensors(nodes, outputs);
  return nodes;
}

CheckResult check_prediction(const Graph& graph, const Prediction& prediction, const ModelFile& model,
                             const CheckOptions& options, const dla::Target& target,
                             const std::optional<CacheFile>& cache) {
  const std::vector<dla::Objection> objections = dla::parser_objections(graph, target.trt);
  const dla::Placement& placement = prediction.placement;
  const dla::WorkShares shares = dla::work_shares(placement);

  CheckResult result{.model = with_weights_found(model, graph),
                     .format = format_of(model.path),
                     .data_files = {graph.data_files.begin(), graph.data_files.end()},
                     .options = options,
                     .target = {target.board, target.jetpack, to_string(target.trt), target.trt.major, target.trt.minor,
                                target.dla_cores, to_string(target)},
                     .outputs = graph.outputs,
                     .notes = dla::legacy_parser_notes(graph, target.trt),
                     .verdict = verdict_of(placement),
                     .subgraphs = subgraphs_of(graph, placement, shares.by_subgraph, options.precision),
                     .gpu_layers = placement.gpu_layers,
                     .macs = shares.macs,
                     .dla_mac_share = shares.on_dla,
                     .nodes = checked_nodes(graph, placement),
                     .inserted = inserted_layers(graph, placement.network),
                     .build_time_layers = build_time_layers(graph, placement.network),
                     .problems = dla::root_causes(graph, placement, objections),
                     .learning = prediction.learning};
  add_inputs(result, graph);
  add_objections(result, objections);
  if (result.rejections.empty()) {
    result.estimate = dla::estimate_latency(graph, placement, target, options.precision);
  } else {
    result.verdict = Verdict::Rejected;
    result.accepting_jetpack = accepting_jetpack(graph, target);
  }
  if (cache) {
    Graph placed = graph;
    mark_devices(placed, placement);
    review_cache(result, std::move(placed), *cache, target);
  }
  return result;
}

}  // namespace

Prediction predict(const Graph& graph, const CheckOptions& options, const dla::Target& target) {
  if (options.records.empty()) return {dla::place(graph, target, options.precision)};
  Learning learning;
  dla::Placement placement =
      logs::place_by_records(graph, target, options.precision, read_records(options.records), learning);
  return {std::move(placement), std::move(learning)};
}

CheckResult check_each_node(const Graph& graph, const ModelFile& model, const CheckOptions& options,
                            const dla::Target& target, const std::optional<CacheFile>& cache) {
  return check_prediction(graph, predict(graph, options, target), model, options, target, cache);
}

CheckResult check_graph(const Graph& graph, const ModelFile& model, const CheckOptions& options,
                        const dla::Target& target, const std::optional<CacheFile>& cache) {
  return check_graph(graph, predict(graph, options, target), model, options, target, cache);
}

CheckResult check_graph(const Graph& graph, const Prediction& prediction, const ModelFile& model,
                        const CheckOptions& options, const dla::Target& target, const std::optional<CacheFile>& cache) {
  CheckResult result = check_prediction(graph, prediction, model, options, target, cache);
  if (graph.parser != Parser::Onnx) result.nodes = joined_by_name(std::move(result.nodes), graph.outputs);
  return result;
}

CheckResult check(const ModelFile& model, const CheckOptions& options) {
  const dla::Target target = dla::resolve_target(options.target);
  const Graph graph = load_model(model, options.shapes, {Purpose::Inspect});
  return check_graph(graph, model, options, target, read_cache(options.calib));
}

}  // namespace tandem
