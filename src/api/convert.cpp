#include "tandem/convert.h"

#include "api/output_files.h"
#include "formats/model.h"
#include "formats/onnx/onnx.h"
#include "graph/inference.h"
#include "passes/passes.h"

namespace tandem {

ConvertResult convert(const std::filesystem::path& model, const ConvertOptions& options) {
  check_output_paths({options.save_onnx}, {model});
  const Graph declared = read_model(model, options.shapes);
  protect_data_files({options.save_onnx}, declared);
  Graph graph = declared;
  concerning(model.string(), [&] { infer(graph); });
  restore_declared_outputs(graph, declared);
  const size_t nodes_read = graph.nodes.size();
  unfold_quantized_weights(graph);
  remove_dead_nodes(graph);
  concerning(options.save_onnx.string(), [&] { export_onnx(graph, options.save_onnx, {.opset = options.opset}); });
  return {options.save_onnx, options.opset.value_or(graph.opsets.at("")), nodes_read, nodes_read - graph.nodes.size()};
}

}  // namespace tandem
