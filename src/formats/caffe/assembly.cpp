#include "formats/caffe/assembly.h"

#include <algorithm>
#include <unordered_set>

#include "formats/caffe/layer.h"
#include "formats/implicit_batch.h"
#include "graph/strings.h"
#include "graph/tables.h"

namespace tandem::caffe {
namespace {

/// The first in which a Softmax works along one axis, as Caffe's does.
constexpr int64_t kOpset = 13;
constexpr std::string_view kOpaqueDomain = "caffe";

/// Forks disagree on capitals, as in ReLU6 and Relu6.
const Converter* converter_for(const std::string& type) {
  static const std::vector<Converter> converters =
      table_of(arithmetic_converters, detection_converters, function_converters, movement_converters,
               normalization_converters, reduction_converters, resampling_converters, window_converters);
  const auto found = std::ranges::find_if(converters, [wanted = lowered(type)](const Converter& converter) {
    return std::ranges::count(converter.types, wanted, lowered) > 0;
  });
  return found == converters.end() ? nullptr : &*found;
}

void convert(const Converter& converter, Layer& layer) {
  const size_t count = layer.bottoms.size();
  if (count < converter.least_bottoms || count > converter.most_bottoms) {
    invalid("it has {} bottoms, but takes {} {}", count, count < converter.least_bottoms ? "at least" : "at most",
            std::clamp(count, converter.least_bottoms, converter.most_bottoms));
  }
  converter.convert(layer);
}

class Assembly {
 public:
  Assembly(const Deployment& net, const Weights* weights, std::optional<int64_t> declared_batch, Purpose purpose)
      : net_(net),
        weights_(weights),
        purpose_(purpose),
        surroundings_{declared_batch, purpose != Purpose::Inspect && !net.is_for_training} {}

  Graph build() && {
    graph_ = {.name = net_.name, .opsets = {{"", kOpset}}, .parser = Parser::Caffe};
    for (const NetInput& input : net_.inputs) add_input(input);
    // All names are claimed before any is made up.
    for (const schema::Layer& layer : net_.layers) {
      for (const std::string& top : layer.top()) {
        if (graph_.values.try_emplace(top).second || last_writers_.contains(top)) last_writers_[top] = &layer;
      }
    }
    for (const schema::Layer& layer : net_.layers) add_layer(layer);
    for (const std::string& blob : net_.outputs) graph_.outputs.push_back(values_.at(blob));
    return std::move(graph_);
  }

 private:
  /// Values that inference does not work out share a symbol for the open batch, so that all are bound together.
  Value declared(Shape shape) const {
    Value value{DataType::Float32, std::move(shape)};
    if (surroundings_.declared_batch) value.dimension_names = {"batch"};
    return value;
  }

  void add_input(const NetInput& input) {
    Shape shape = input.shape;
    if (surroundings_.declared_batch) shape.front() = kDynamic;
    graph_.values[input.name] = declared(std::move(shape));
    graph_.inputs.push_back(values_[input.name] = input.name);
  }

  void add_layer(const schema::Layer& settings) {
    // Names identify layers in every report, so a missing or repeated one is made unique.
    Origin origin{settings.name().empty() ? settings.top(0) : settings.name(), settings.type()};
    while (!layer_names_.insert(origin.name).second) origin.name += fmt::format("_{}", graph_.nodes.size());

    // Of the layers that work in place, the last owns the blob's name, as in TensorRT.
    std::vector<std::string> tops;
    for (const std::string& top : settings.top()) {
      const auto last = last_writers_.find(top);
      const bool owns = last != last_writers_.end() && last->second == &settings && std::ranges::count(tops, top) == 0;
      tops.push_back(owns ? top : graph_.add_value(fmt::format("{}/{}", top, origin.name), {}));
    }

    const std::string subject = fmt::format("layer '{}' ({})", origin.name, origin.op);
    try {
      concerning(subject, [&] { add_nodes(settings, origin, tops); });
    } catch (const InvalidInput& error) {
      const std::string_view cause = error.what();
      if (cause.ends_with('.')) throw;
      invalid("{}. Check the prototxt and the input's size{}.", cause,
              weights_ ? fmt::format(", and that {} belongs to them", weights_->file.filename().string()) : "");
    }
    for (int index = 0; index < settings.top_size(); ++index) values_[settings.top(index)] = tops[index];
  }

  void add_nodes(const schema::Layer& settings, const Origin& origin, const std::vector<std::string>& tops) {
    if (settings.type().empty()) invalid("it has no type");
    std::vector<std::string> bottoms;
    for (const std::string& blob : settings.bottom()) {
      if (!values_.contains(blob)) invalid("its bottom '{}' is neither an input nor an earlier layer's top", blob);
      bottoms.push_back(values_.at(blob));
    }
    const Blobs blobs = blobs_of(settings);
    const auto start = [&] {
      return Layer(graph_, settings, origin, bottoms, blobs.empty() ? nullptr : &blobs, surroundings_);
    };

    try {
      if (const Converter* converter = converter_for(settings.type())) {
        Layer layer = start();
        convert(*converter, layer);
        if (layer.blobs_taken() > 0 && blobs.empty()) note_missing_blobs();
        std::move(layer).finish(tops);
        return;
      }
    } catch (const Refusal&) {
      if (purpose_ != Purpose::Inspect) throw;
    } catch (const InvalidInput&) {
      // Behind an unknown layer, the fault may lie in what was assumed of that.
      if (std::ranges::all_of(bottoms, [&](const std::string& name) { return has_static_sample(graph_.shape(name)); }))
        throw;
    }
    pass_through(start(), blobs, tops);
  }

  /// A top that is also a bottom keeps its shape. Any other is taken to have the first bottom's rank.
  void pass_through(Layer&& layer, const Blobs& blobs, const std::vector<std::string>& tops) {
    const schema::Layer& settings = layer.settings;
    Node node{.op = settings.type(), .inputs = layer.bottoms, .domain = std::string(kOpaqueDomain)};
    for (const Tensor& blob : blobs) node.inputs.push_back(layer.constant(blob));
    const std::vector<std::string> results = layer.add(std::move(node), tops.size());
    for (int index = 0; index < settings.top_size(); ++index) {
      const std::string& top = settings.top(index);
      const bool is_in_place = std::ranges::count(settings.bottom(), top) > 0;
      const Shape unknown(layer.bottoms.empty() ? 4 : layer.rank(), kDynamic);
      graph_.values[results[index]] =
          is_in_place ? declared(graph_.shape(values_.at(top))) : Value{DataType::Float32, unknown};
      layer.give(results[index]);
    }
    std::move(layer).finish(tops);
  }

  /// From the caffemodel, from the prototxt itself, or from an earlier layer that shares them by name.
  Blobs blobs_of(const schema::Layer& settings) {
    Blobs blobs;
    if (weights_ && weights_->layers.contains(settings.name())) {
      const std::vector<Blobs>& namesakes = weights_->layers.at(settings.name());
      size_t& taken = namesakes_taken_[settings.name()];
      blobs = namesakes[std::min(taken++, namesakes.size() - 1)];
    } else {
      std::ranges::transform(settings.blobs(), std::back_inserter(blobs), tensor_of);
    }
    for (int index = 0; index < settings.param_size(); ++index) {
      const std::string& name = settings.param(index).name();
      if (index < std::ssize(blobs) && !name.empty()) shared_.try_emplace(name, blobs[index]);
      if (index == std::ssize(blobs) && shared_.contains(name)) blobs.push_back(shared_.at(name));
    }
    return blobs;
  }

  void note_missing_blobs() {
    if (weights_) {
      invalid("{} has no weights for a layer of this name. Give the caffemodel that was trained with this prototxt.",
              weights_->file.string());
    }
    graph_.lacks_weights = true;
  }

  const Deployment& net_;
  const Weights* weights_;
  Purpose purpose_;
  Surroundings surroundings_;
  Graph graph_;
  std::unordered_map<std::string, std::string> values_;  ///< What each blob holds by now.
  std::unordered_map<std::string, const schema::Layer*> last_writers_;
  std::unordered_set<std::string> layer_names_;
  std::unordered_map<std::string, size_t> namesakes_taken_;
  std::unordered_map<std::string, Tensor> shared_;
};

bool has_one_batch(const std::vector<NetInput>& inputs) {
  return std::ranges::all_of(inputs, [&](const NetInput& input) {
    return input.shape.size() > 1 && input.shape.front() == inputs.front().shape.front();
  });
}

}  // namespace

Graph assemble(const Deployment& net, const Weights* weights, int64_t declared_batch, Purpose purpose) {
  try {
    if (has_one_batch(net.inputs)) return Assembly(net, weights, declared_batch, purpose).build();
  } catch (const MixesSamples&) {  // NOLINT(bugprone-empty-catch)
  }
  return Assembly(net, weights, std::nullopt, purpose).build();
}

}  // namespace tandem::caffe
