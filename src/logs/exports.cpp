#include "logs/exports.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "graph/errors.h"
#include "logs/conclusion.h"
#include "logs/json_input.h"
#include "logs/layer_names.h"
#include "logs/reading/ascii.h"
#include "logs/transcript/layer_lists.h"

namespace tandem::logs {
namespace {

using nlohmann::json;

constexpr std::string_view kAdvice = "Export it again with trtexec.";

/// From 8.6: "[ONNX Layer: conv1][ONNX Layer: relu1]", with a control character between them.
std::vector<std::string> nodes_in(std::string_view metadata) {
  constexpr std::string_view kStart = "[ONNX Layer: ";
  std::vector<std::string> nodes;
  for (size_t at = metadata.find(kStart); at != kNone;) {
    const size_t start = at + kStart.size();
    at = metadata.find(kStart, start);
    const std::string_view entry = metadata.substr(start, at - start);
    nodes.emplace_back(entry.substr(0, entry.rfind(']')));
  }
  return nodes;
}

/// It is a mere name unless the engine was built with --profilingVerbosity=detailed.
LoggedLayer described_layer(const json& entry) {
  if (entry.is_string()) return engine_layer(entry.get<std::string>(), "");
  LoggedLayer layer = engine_layer(entry.at("Name").get<std::string>(), entry.value("LayerType", ""));
  layer.nodes = nodes_in(entry.value("Metadata", ""));
  return layer;
}

LoggedLayer timed_layer(const json& entry) {
  LoggedLayer layer = engine_layer(entry.at("name").get<std::string>(), "");
  layer.ms = entry.at("averageMs").get<double>();
  return layer;
}

/// A DLA subgraph and a fused region of the GPU have the same kind of name. The build may know which it is, and the
/// DLA's memory, "nvm", may be named beside it.
void settle_devices(std::vector<LoggedLayer>& layers, const LoggedBuild& build) {
  std::unordered_map<std::string_view, std::optional<Device>> known;
  for (const LoggedLayer& layer : build.layers) known.emplace(layer.name, layer.device);
  const bool is_without_dla = build.dla_subgraphs == 0U || build.setup.asks_for_dla == false;
  for (size_t index = 0; index < layers.size(); ++index) {
    std::optional<Device>& device = layers[index].device;
    if (const auto found = known.find(layers[index].name); !device && found != known.end()) device = found->second;
    const bool is_beside_nvm = (index > 0 && layers[index - 1].name.ends_with(" to nvm")) ||
                               (index + 1 < layers.size() && layers[index + 1].name.ends_with(" from nvm"));
    if (!device && is_beside_nvm) device = Device::Dla;
    if (!device && is_without_dla) device = Device::Gpu;
  }
}

void adopt_layers(LoggedBuild& build, std::vector<LoggedLayer> layers) {
  const bool is_settled =
      std::ranges::all_of(layers, [](const LoggedLayer& layer) { return layer.device.has_value(); });
  if (!is_settled && build.has_all_layers) return;
  build.layers = std::move(layers);
  build.has_all_layers = is_settled;
  if (!is_settled) return;
  const auto computes_on_gpu = [](const LoggedLayer& layer) {
    return layer.device == Device::Gpu && !layer.is_reformat;
  };
  build.dla_subgraphs = std::ranges::count(build.layers, Device::Dla, &LoggedLayer::device);
  build.gpu_layers = std::ranges::count_if(build.layers, computes_on_gpu);
  add_placement_causes(build);
}

}  // namespace

bool starts_export(std::string_view text) {
  constexpr size_t kEnough = 200;
  constexpr auto kStarts = std::to_array<std::string_view>(
      {R"({"Layers")", R"({"Bindings")", R"({"I/OTensors")", R"([{"count")", R"([{"name")"});
  std::string start(text.substr(0, kEnough));
  std::erase_if(start, [](unsigned char c) { return c <= ' ' || c > '~'; });
  return std::ranges::any_of(kStarts, [&](std::string_view one) { return start.starts_with(one); });
}

Export parse_export(std::string_view text) {
  const json whole = parse_json(text, kAdvice);
  Export file{.is_profile = whole.is_array()};
  try {
    for (const json& entry : file.is_profile ? whole : whole.at("Layers")) {
      if (!entry.contains("count"))
        file.layers.push_back(file.is_profile ? timed_layer(entry) : described_layer(entry));
    }
  } catch (const json::exception&) {
    invalid("the JSON is not as --exportLayerInfo or --exportProfile writes it. {}", kAdvice);
  }
  if (file.layers.empty()) invalid("the file lists no layer. {}", kAdvice);
  return file;
}

bool may_be_of(const LoggedBuild& build, const Export& file) {
  std::unordered_set<std::string_view> names;
  for (const LoggedLayer& layer : build.layers) {
    for (const NamePart& part : parts_of(layer.name)) names.insert(part.first);
  }
  const auto is_named = [&](const NamePart& part) { return names.contains(part.first); };
  return names.empty() || std::ranges::any_of(file.layers, [&](const LoggedLayer& layer) {
           return std::ranges::any_of(parts_of(layer.name), is_named);
         });
}

void add_export(LoggedBuild& build, Export file) {
  settle_devices(file.layers, build);
  if (file.is_profile) build.profile = file.layers;
  if (!file.is_profile || build.layers.empty()) adopt_layers(build, std::move(file.layers));
}

}  // namespace tandem::logs
