#include "formats/model.h"

#include "formats/onnx/onnx.h"
#include "graph/inference.h"

namespace tandem {

Graph read_model(const std::filesystem::path& path, const InputShapes& shapes) {
  return concerning(path.string(), [&] {
    Graph graph = import_onnx(path);
    bind_shapes(graph, shapes);
    return graph;
  });
}

Graph load_model(const std::filesystem::path& path, const InputShapes& shapes) {
  Graph graph = read_model(path, shapes);
  concerning(path.string(), [&] { infer(graph); });
  return graph;
}

}  // namespace tandem
