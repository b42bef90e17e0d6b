#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>

#include "graph/graph.h"

// A heavy header, for the importer and the exporter alone.
namespace tandem {

/// Takes the weights out of the model. Its external data lies beside `path`.
Graph import_model(onnx::ModelProto& model, const std::filesystem::path& path);

}  // namespace tandem
