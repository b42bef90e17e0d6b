// A Caffe model is two files. This finds the one that the user did not name.

#include <algorithm>

#include "formats/caffe/assembly.h"
#include "formats/caffe/caffe.h"
#include "formats/caffe/net.h"
#include "formats/implicit_batch.h"
#include "graph/inference.h"

namespace tandem {
namespace {

namespace fs = std::filesystem;
using caffe::Weights;

constexpr std::string_view kText = ".prototxt";
constexpr std::string_view kBinary = ".caffemodel";

std::vector<fs::path> files_beside(const fs::path& path, std::string_view extension) {
  std::vector<fs::path> files;
  std::error_code unlisted;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(path).parent_path(), unlisted)) {
    if (entry.path().extension() == extension) files.push_back(path.parent_path() / entry.path().filename());
  }
  std::ranges::sort(files);
  return files;
}

/// TensorRT ignores the batch that a prototxt declares.
void settle_batch(Graph& graph, const InputShapes& sizes) {
  const int64_t batch = sizes.empty() || sizes.begin()->second.empty() ? 1 : sizes.begin()->second.front();
  if (batch == kDynamic) return;
  close_batch(graph, batch);
  // So that the outputs are declared with that batch.
  infer(graph);
}

struct Match {
  std::string file;
  Graph graph;
};

std::string both_of(const std::vector<Match>& matches) {
  return fmt::format("both {} and {} fit it", matches[0].file, matches[1].file);
}

class Importer {
 public:
  Importer(const ModelFile& model, const Reading& reading) : model_(model), reading_(reading) {}

  Graph from_prototxt() const {
    const caffe::schema::Net net = caffe::read_prototxt(model_.path);
    const fs::path twin = fs::path(model_.path).replace_extension(kBinary);
    if (!model_.weights.empty() || fs::exists(twin)) {
      const fs::path& file = model_.weights.empty() ? twin : model_.weights;
      const Weights weights = concerning(file.string(), [&] { return caffe::read_weights(file); });
      return graph_of(net, &weights);
    }

    Graph bare = graph_of(net, nullptr);
    if (!bare.lacks_weights || reading_.purpose == Purpose::Inspect) return bare;
    std::vector<Match> matches = matches_among(kBinary, [&](const fs::path& file) {
      const Weights weights = caffe::read_weights(file);
      return graph_of(net, &weights);
    });
    if (matches.size() == 1) return std::move(matches.front().graph);
    if (reading_.purpose == Purpose::Time) return bare;
    invalid(
        "a prototxt has no weights, and {}. Name the caffemodel with --model, or put it there as {}. Only `tandem "
        "check` and timing work without it.",
        matches.empty() ? "no caffemodel beside it fits it" : both_of(matches), twin.filename().string());
  }

  Graph from_caffemodel() const {
    const Weights weights = caffe::read_weights(model_.path);
    const fs::path twin = fs::path(model_.path).replace_extension(kText);
    const auto described_by = [&](const fs::path& prototxt, const caffe::schema::Net& net) {
      Graph graph = graph_of(net, &weights);
      graph.data_files.insert(prototxt);
      return graph;
    };
    if (fs::exists(twin))
      return concerning(twin.string(), [&] { return described_by(twin, caffe::read_prototxt(twin)); });

    std::vector<Match> matches = matches_among(kText, [&](const fs::path& file) {
      const caffe::schema::Net net = caffe::read_prototxt(file);
      const caffe::Deployment deployed = caffe::deploy(net, {});
      const auto is_stored = [&](const caffe::schema::Layer& layer) { return weights.layers.contains(layer.name()); };
      if (deployed.is_for_training || std::ranges::none_of(deployed.layers, is_stored)) invalid("it is another net");
      return described_by(file, net);
    });
    if (matches.size() > 1) invalid("{}. Give one of them, and this file with --model.", both_of(matches));
    if (matches.size() == 1) return std::move(matches.front().graph);
    return concerning("no prototxt beside it fits it, so the net inside it was read",
                      [&] { return graph_of(caffe::read_net_inside(model_.path), &weights); });
  }

 private:
  Graph graph_of(const caffe::schema::Net& net, const Weights* weights) const {
    caffe::Deployment deployed = caffe::deploy(net, model_.outputs);
    const bool has_batch = !deployed.inputs.empty() && !deployed.inputs.front().shape.empty();
    const int64_t declared_batch = has_batch ? deployed.inputs.front().shape.front() : 1;
    caffe::size_inputs(deployed, model_.inputs, reading_.sizes);
    Graph graph = caffe::assemble(deployed, weights, declared_batch, reading_.purpose);
    if (!reading_.opens_batch) settle_batch(graph, reading_.sizes);
    if (weights) graph.data_files.insert(weights->file);
    return graph;
  }

  /// The files beside the model that give a graph. Two are enough to know that the user must choose.
  std::vector<Match> matches_among(std::string_view extension, const auto& read) const {
    std::vector<Match> matches;
    for (const fs::path& file : files_beside(model_.path, extension)) {
      try {
        if (matches.size() < 2) matches.push_back({file.filename(), read(file)});
      } catch (const InvalidInput&) {  // NOLINT(bugprone-empty-catch)
        // It belongs to another model.
      }
    }
    return matches;
  }

  const ModelFile& model_;
  const Reading& reading_;
};

}  // namespace

Graph import_caffe(const ModelFile& model, ModelFormat format, const Reading& reading) {
  const Importer importer(model, reading);
  return format == ModelFormat::Caffe ? importer.from_prototxt() : importer.from_caffemodel();
}

}  // namespace tandem
