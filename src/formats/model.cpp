#include "formats/model.h"

#include "formats/caffe/caffe.h"
#include "formats/endpoints.h"
#include "formats/file_kind.h"
#include "formats/model_format.h"
#include "formats/onnx/onnx.h"
#include "formats/tao.h"
#include "formats/tensorflow/tensorflow.h"
#include "formats/uff/uff.h"
#include "graph/inference.h"
#include "system/files.h"

namespace tandem {
namespace {

/// For a format whose importer knows nothing of what the user says of inputs and outputs.
Graph with_endpoints(Graph graph, const ModelFile& model) {
  select_outputs(graph, model.outputs);
  bind_shapes(graph, shapes_of_inputs(graph, model.inputs));
  return graph;
}

Graph import_any(const ModelFile& model, const Reading& reading) {
  const ModelFormat format = format_of(model.path);
  if (std::error_code error; is_regular_file(model.path, error)) {
    // Keras and TAO keep theirs in zip archives too.
    const bool may_be_archive = format == ModelFormat::Keras || format == ModelFormat::EncryptedTao;
    if (!may_be_archive || read_start(model.path, 2) != "PK") reject_mistaken_file(model.path);
  }
  if (!model.weights.empty() && format != ModelFormat::Caffe) {
    if (format == ModelFormat::Onnx) size_of_file(model.path);  // A file that is missing passes for ONNX.
    invalid("it is no Caffe prototxt, so it takes no second file such as {}. Give one model.", model.weights.string());
  }
  switch (format) {
    case ModelFormat::Caffe:
    case ModelFormat::CaffeWeights: return import_caffe(model, format, reading);
    case ModelFormat::EncryptedTao: reject_encrypted_model(model.path);
    case ModelFormat::Uff: return import_uff(model, reading);
    case ModelFormat::Onnx: return with_endpoints(import_onnx(model.path), model);
    default: return with_endpoints(import_tensorflow(model, format, reading.sizes), model);
  }
}

}  // namespace

Graph read_model(const ModelFile& model, const InputShapes& shapes, Reading reading) {
  if (reading.sizes.empty()) reading.sizes = shapes;
  return concerning(model.path.string(), [&] {
    Graph graph = import_any(model, reading);
    bind_shapes(graph, shapes);
    return graph;
  });
}

Graph load_model(const ModelFile& model, const InputShapes& shapes, Reading reading) {
  Graph graph = read_model(model, shapes, std::move(reading));
  concerning(model.path.string(), [&] { infer(graph); });
  return graph;
}

}  // namespace tandem
