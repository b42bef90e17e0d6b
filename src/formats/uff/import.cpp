
#include <algorithm>

#include "formats/endpoints.h"
#include "formats/implicit_batch.h"
#include "formats/uff/file.h"
#include "formats/uff/inputs.h"
#include "formats/uff/translation.h"
#include "formats/uff/uff.h"
#include "graph/limits.h"
#include "graph/tensor_names.h"

namespace tandem {
namespace uff {
namespace {

/// Before this one, a Softmax cannot work on an image's channels.
constexpr int64_t kOpset = 13;

auto translator_for(std::string_view op) {
  static const Translators all = [] {
    Translators table;
    for (Translators family : {arithmetic_translators(), detection_translators(), movement_translators(),
                               plugin_translators(), window_translators()})
      table.merge(family);
    return table;
  }();
  const auto found = all.find(op.substr(op.starts_with('_') ? 1 : 0));
  return found == all.end() ? pass_through : found->second;
}

/// TensorRT takes the name of a MarkOutput for that of its input, and numbers a plugin's further outputs.
std::vector<std::string> nodes_meant(const Graph& file, const Uses& uses, const std::vector<std::string>& names) {
  std::vector<std::string> nodes;
  for (const std::string& name : names) {
    const std::optional<size_t> node = uses.producer(name);
    const std::optional<size_t> plugin = node ? std::nullopt : uses.producer(name.substr(0, name.rfind('_')));
    if (node && file.nodes[*node].is("MarkOutput")) {
      std::ranges::copy(file.nodes[*node].inputs, std::back_inserter(nodes));
    } else {
      nodes.push_back(plugin && file.nodes[*plugin].op.ends_with("NMS_TRT") ? file.nodes[*plugin].name : name);
    }
  }
  return nodes;
}

/// UFF's own nodes in running order, as far as the outputs need them. Each has an output of its name.
Graph needed_nodes(std::vector<Node> nodes, const std::vector<std::string>& asked) {
  Graph file{.nodes = std::move(nodes)};
  for (Node& node : file.nodes) {
    const auto has_no_name = [](const std::string& input) { return input.empty() || input.rfind(':') == 0; };
    if (node.name.empty() || std::ranges::any_of(node.inputs, has_no_name))
      invalid("a node or an input has no name. The file is damaged; convert the model again.");
    node.outputs = {node.name};
  }
  const Uses uses(file);
  std::vector<std::string> marked;
  for (Node& node : file.nodes) {
    for (std::string& input : node.inputs) input = uses.producer(input) ? input : input.substr(0, input.rfind(':'));
    if (node.is("MarkOutput")) std::ranges::copy(node.inputs, std::back_inserter(marked));
  }
  const std::vector<std::string> wanted = asked.empty() ? marked : nodes_meant(file, uses, asked);
  if (wanted.empty()) invalid("the file marks no outputs. Name them with --outputs.");

  file.outputs = marked;
  try {
    sort_topologically(file);
  } catch (const InvalidInput& error) {
    invalid("{}. The file is damaged; convert the model again.", error.what());
  }
  select_outputs(file, wanted);
  const std::vector<bool> runs = running_nodes(file);
  Graph needed{.outputs = file.outputs};
  for (size_t index = 0; index < runs.size(); ++index) {
    if (runs[index]) needed.nodes.push_back(std::move(file.nodes[index]));
  }
  return needed;
}

class Importer {
 public:
  Importer(const Graph& file, const ModelFile& model, const Reading& reading)
      : file_(file), uses_(file), reading_(reading) {
    graph_.name = model.path.stem();
    graph_.parser = Parser::Uff;
    graph_.opsets = {{"", kOpset}};
    std::vector<std::string> inputs;
    // All names are claimed before any is made up.
    for (const Node& node : file.nodes) {
      graph_.values[node.name];
      if (node.is("Input")) inputs.push_back(node.name);
    }
    if (inputs.empty()) invalid("no input leads to '{}'. Name other outputs with --outputs.", file.outputs.front());
    for (const ModelInput& input : model.inputs) given_[input_meant(inputs, input)] = input;
    for (const std::string& name : inputs) take_size(name);
  }

  Graph read() && {
    for (const Node& node : file_.nodes) {
      try {
        concerning(node.describe(), [&] { add(node); });
      } catch (const InvalidInput& error) {
        if (std::string_view(error.what()).ends_with('.')) throw;
        invalid("{}. Check the input's dimensions and their order.", error.what());
      }
    }
    for (const std::string& name : file_.outputs) {
      graph_.outputs.push_back(name);
      std::ranges::copy(operands_.at(name).further, std::back_inserter(graph_.outputs));
    }
    drop_unread_weights();
    if (!reading_.opens_batch) close_batch(graph_, batch_);
    return std::move(graph_);
  }

 private:
  /// A shape is that of the engine's input, with the batch.
  void take_size(const std::string& name) {
    for (const std::string& key : {std::string("*"), respelt(name), name}) {
      const auto found = reading_.sizes.find(key);
      if (found == reading_.sizes.end() || found->second.empty()) continue;
      ModelInput& given = given_[name];
      batch_ = found->second.front();
      given.dimensions.assign(found->second.begin() + 1, found->second.end());
      if (given.order == InputOrder::Nhwc && !given.dimensions.empty())
        std::ranges::rotate(given.dimensions, given.dimensions.end() - 1);
    }
  }

  void add(const Node& node) {
    if (node.is("Input")) {
      add_input(node);
    } else if (node.is("Const") && node.has("values")) {
      // TensorFlow's int32 meets the int64 of shapes.
      const auto& values = node.get<Tensor>("values");
      graph_.values[node.name] =
          Value::of(values.cast(is_floating(values.type()) ? DataType::Float32 : DataType::Int64));
      operands_[node.name] = {node.name};
    } else {
      operands_[node.name] = translate(node);
    }
  }

  void add_input(const Node& node) {
    const InputForm form = form_of_input(file_, uses_, node, given_[node.name]);
    if (form.sample.size() >= limits::kRank)
      refuse("it has more than {} dimensions, which is the limit. Merge some of its axes.", limits::kRank);
    element_count(form.sample);
    const DataType type = data_type_from_code(node.get_int("dtype", 0));
    const bool is_whole = type == DataType::Int32 || type == DataType::Int64;
    graph_.values[node.name] = batch_of(is_whole ? type : DataType::Float32, form.sample);
    graph_.inputs.push_back(node.name);
    operands_[node.name] = {node.name, form.turn == InputForm::Turn::HoldsNhwcAsNchw};
    if (form.turn != InputForm::Turn::HoldsNchwAsNhwc) return;

    const Node turn{.name = graph_.add_value(node.name + "/nchw", {}), .origins = node.origins};
    Translation translation(graph_, turn, {});
    const Operand image{translation.transposed({node.name})};
    operands_[node.name] = std::move(translation).finish(image, false);
  }

  Operand translate(const Node& node) {
    std::vector<Operand> operands;
    operands.reserve(node.inputs.size());
    for (const std::string& name : node.inputs) operands.push_back(operands_.at(name));
    const auto by = [&](Operand (*translator)(Translation&)) {
      Translation translation(graph_, node, operands);
      const Operand result = translator(translation);
      return std::move(translation).finish(result, uses_.is_output(node.name));
    };
    try {
      return by(translator_for(node.op));
    } catch (const Refusal&) {
      if (reading_.purpose != Purpose::Inspect) throw;
    } catch (const InvalidInput&) {
      // Behind an unknown op, the fault may lie in what was assumed of that.
      const Translation failed(graph_, node, operands);
      if (std::ranges::all_of(operands, [&](const Operand& x) { return failed.has_known_size(x); })) throw;
    }
    return by(pass_through);
  }

  /// The file's own filters, for one, have given way to transposed ones.
  void drop_unread_weights() {
    const Uses uses(graph_);
    std::erase_if(graph_.values, [&](const auto& entry) {
      const std::string& name = entry.first;
      return !uses.producer(name) && uses.consumers(name).empty() && !uses_.is_output(name) &&
             std::ranges::count(graph_.inputs, name) == 0;
    });
  }

  const Graph& file_;
  const Uses uses_;
  const Reading& reading_;
  std::map<std::string, ModelInput> given_;
  int64_t batch_ = 1;
  Graph graph_;
  std::unordered_map<std::string, Operand> operands_;
};

}  // namespace
}  // namespace uff

Graph import_uff(const ModelFile& model, const Reading& reading) {
  uff::File file = uff::read_uff(model.path);
  if (file.lacks_weights && reading.purpose == Purpose::Compute) {
    invalid(
        "the converter left the weights out of this text form. Give the .uff file that it wrote beside it; only "
        "`tandem check` and timing work without them.");
  }
  const Graph needed = uff::needed_nodes(std::move(file.nodes), model.outputs);
  Graph graph = uff::Importer(needed, model, reading).read();
  graph.lacks_weights = file.lacks_weights;
  return graph;
}

}  // namespace tandem
