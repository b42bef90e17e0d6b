#include "formats/caffe/deployment.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "formats/endpoints.h"
#include "graph/errors.h"
#include "graph/limits.h"
#include "graph/shape.h"

namespace tandem::caffe {
namespace {

using Names = std::unordered_set<std::string>;

bool has_any(const Names& names, const auto& list) {
  return std::ranges::any_of(list, [&](const std::string& name) { return names.contains(name); });
}

bool is_in_phase(const schema::Layer& layer, schema::Phase phase, const schema::Net::State& state) {
  // DIGITS keeps all stages in one file, and calls that of inference "deploy".
  const auto is_on = [&](const std::string& stage) {
    return state.stage().empty() ? stage == "deploy" : std::ranges::count(state.stage(), stage) > 0;
  };
  const auto is_met = [&](const schema::Rule& rule) {
    return (!rule.has_phase() || rule.phase() == phase) &&
           (!rule.has_min_level() || state.level() >= rule.min_level()) &&
           (!rule.has_max_level() || state.level() <= rule.max_level()) && std::ranges::all_of(rule.stage(), is_on) &&
           std::ranges::none_of(rule.not_stage(), is_on);
  };
  return layer.include().empty() ? std::ranges::none_of(layer.exclude(), is_met)
                                 : std::ranges::any_of(layer.include(), is_met);
}

bool judges_results(const schema::Layer& layer) {
  // With no labels, TensorRT takes it for a Softmax.
  if (layer.type() == "SoftmaxWithLoss" && layer.bottom_size() == 1) return false;
  return layer.type().find("Loss") != std::string::npos || layer.type().ends_with("Accuracy") ||
         layer.type().ends_with("Evaluate") || layer.type() == "HDF5Output";
}

void add_inputs(Deployment& deployment, const auto& names, const auto& shapes) {
  for (int index = 0; index < names.size(); ++index) {
    Shape& shape = deployment.inputs.emplace_back(names[index]).shape;
    // One shape serves all.
    const int place = shapes.size() == 1 ? 0 : index;
    if (place >= shapes.size()) continue;
    if (std::cmp_greater(shapes[place].dim_size(), limits::kRank)) {
      refuse("the input '{}' has more than {} dimensions, which is the limit. Merge some of its axes.", names[index],
             limits::kRank);
    }
    shape.assign(shapes[place].dim().begin(), shapes[place].dim().end());
  }
}

void add_declared_inputs(Deployment& deployment, const schema::Net& net) {
  add_inputs(deployment, net.input(), net.input_shape());
  if (net.input_dim().empty()) return;
  if (net.input_dim_size() != 4 * net.input_size()) {
    invalid("it has {} input_dim and {} input, and each input needs four. Correct the prototxt.", net.input_dim_size(),
            net.input_size());
  }
  for (int index = 0; index < net.input_dim_size(); ++index)
    deployment.inputs[index / 4].shape.push_back(net.input_dim(index));
}

Shape shape_of_samples(const schema::Layer& source) {
  const schema::MemoryData& memory = source.memory_data_param();
  if (source.has_memory_data_param()) return {1, memory.channels(), memory.height(), memory.width()};
  const int64_t side = source.transform_param().crop_size();
  return side > 0 ? Shape{1, source.transform_param().force_gray() ? 1 : 3, side, side} : Shape();
}

/// The test phase, unless only training has a source of data.
schema::Phase phase_of(const schema::Net& net) {
  const auto feeds_tests = [&](const schema::Layer& layer) {
    return layer.bottom().empty() && is_in_phase(layer, schema::TEST, net.state());
  };
  return net.input().empty() && std::ranges::none_of(net.layer(), feeds_tests) ? schema::TRAIN : schema::TEST;
}

/// Takes the net's layers for one phase, without those that feed it, read labels or only rename.
void add_layers(Deployment& deployment, const schema::Net& net) {
  const schema::Phase phase = phase_of(net);
  Names labels;
  std::unordered_map<std::string, std::string> aliases;
  for (schema::Layer layer : net.layer()) {
    if (!is_in_phase(layer, phase, net.state())) continue;
    for (std::string& bottom : *layer.mutable_bottom()) {
      if (const auto alias = aliases.find(bottom); alias != aliases.end()) bottom = alias->second;
    }
    if (layer.type() == "Input" || layer.type() == "DummyData") {
      add_inputs(deployment, layer.top(),
                 layer.type() == "Input" ? layer.input_param().shape() : layer.dummy_data_param().shape());
    } else if (layer.type().ends_with("Data") && layer.bottom().empty() && !layer.top().empty()) {
      deployment.is_for_training |= layer.type() != "MemoryData";
      deployment.inputs.push_back({layer.top(0), shape_of_samples(layer)});
      labels.insert(layer.top().begin() + 1, layer.top().end());
    } else if (layer.type() == "Split" && layer.name().ends_with("_split") && layer.bottom_size() == 1) {
      // Caffe inserts these itself, and saves them with the net.
      for (const std::string& top : layer.top()) aliases[top] = layer.bottom(0);
    } else if (judges_results(layer) || has_any(labels, layer.bottom())) {
      labels.insert(layer.top().begin(), layer.top().end());
    } else {
      deployment.layers.push_back(std::move(layer));
    }
  }
}

/// The blobs that no layer reads. Python layers at the end, such as DetectNet's clustering, are post-processing that
/// no engine runs, so the net ends before them.
std::vector<std::string> ends_of(const std::vector<schema::Layer>& layers) {
  std::vector<std::string> ends;
  Names taken;
  for (const schema::Layer& layer : layers | std::views::reverse) {
    if (layer.type() == "Python" && !has_any(taken, layer.top())) continue;
    for (const std::string& top : layer.top() | std::views::reverse) {
      if (taken.insert(top).second) ends.push_back(top);
    }
    taken.insert(layer.bottom().begin(), layer.bottom().end());
  }
  std::ranges::reverse(ends);
  return ends;
}

void require_blob(const std::vector<schema::Layer>& layers, const std::string& name) {
  const auto writes_it = [&](const schema::Layer& layer) { return std::ranges::count(layer.top(), name) > 0; };
  if (std::ranges::any_of(layers, writes_it)) return;
  const auto namesake = std::ranges::find(layers, name, &schema::Layer::name);
  if (namesake != layers.end() && !namesake->top().empty())
    invalid("the output '{}' is a layer, and an output must be a blob. Ask for '{}'.", name, namesake->top(0));
  invalid("no layer writes the output '{}'. The net ends in '{}', and any other top will do too.", name,
          fmt::join(ends_of(layers), "', '"));
}

void keep_what_leads_to_outputs(Deployment& deployment) {
  Names needed(deployment.outputs.begin(), deployment.outputs.end());
  std::vector<schema::Layer> kept;
  for (schema::Layer& layer : deployment.layers | std::views::reverse) {
    if (!has_any(needed, layer.top())) continue;
    needed.insert(layer.bottom().begin(), layer.bottom().end());
    kept.push_back(std::move(layer));
  }
  std::ranges::reverse(kept);
  deployment.layers = std::move(kept);
  // Each is taken off the list, so that one declared twice is kept once.
  std::erase_if(deployment.inputs, [&](const NetInput& input) { return needed.erase(input.name) == 0; });
}

NetInput& input_named(Deployment& net, const std::string& name) {
  const auto names = net.inputs | std::views::transform(&NetInput::name);
  return *std::ranges::find(net.inputs, input_meant({names.begin(), names.end()}, {.name = name}), &NetInput::name);
}

void resize(NetInput& input, Shape shape) {
  if (!input.shape.empty() && shape.size() != input.shape.size()) {
    invalid("the input '{}' is {} and cannot be {}. Give it {} dimensions.", input.name, to_string(input.shape),
            to_string(shape), input.shape.size());
  }
  for (size_t axis = 0; axis < input.shape.size(); ++axis) {
    if (shape[axis] == kDynamic) shape[axis] = input.shape[axis];
  }
  input.shape = std::move(shape);
}

}  // namespace

Deployment deploy(const schema::Net& net, const std::vector<std::string>& outputs) {
  Deployment deployment{.name = net.name()};
  add_declared_inputs(deployment, net);
  add_layers(deployment, net);
  for (const std::string& name : outputs) {
    require_blob(deployment.layers, name);
    if (std::ranges::count(deployment.outputs, name) == 0) deployment.outputs.push_back(name);
  }
  if (outputs.empty()) deployment.outputs = ends_of(deployment.layers);
  if (deployment.outputs.empty()) invalid("no layer computes an output. Give the net's deploy prototxt.");
  keep_what_leads_to_outputs(deployment);
  return deployment;
}

void size_inputs(Deployment& net, const std::vector<ModelInput>& given, const InputShapes& shapes) {
  for (const ModelInput& sample : given) {
    NetInput& input = input_named(net, sample.name);
    if (sample.dimensions.empty()) continue;
    Shape shape = sample.dimensions;
    shape.insert(shape.begin(), input.shape.empty() ? 1 : input.shape.front());
    resize(input, std::move(shape));
  }
  for (const auto& [name, shape] : shapes) {
    if (name != "*") resize(input_named(net, name), shape);
  }
  for (NetInput& input : net.inputs) {
    if (shapes.contains("*") && !shapes.contains(input.name)) resize(input, shapes.at("*"));
    if (input.shape.empty()) {
      invalid("nothing says how large the input '{0}' is. Give the deploy prototxt, or --shapes {0}:1xCxHxW.",
              input.name);
    }
    if (input.shape.size() > limits::kRank || std::ranges::min(input.shape) < 1)
      invalid("the input '{}' cannot be {}. Give its size with --shapes.", input.name, to_string(input.shape));
    concerning(fmt::format("the input '{}'", input.name), [&] { element_count(input.shape); });
  }
}

}  // namespace tandem::caffe
