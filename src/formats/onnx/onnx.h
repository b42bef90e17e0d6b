#pragma once

#include <filesystem>

#include "graph/graph.h"

namespace tandem {

class Drafts;

inline constexpr int64_t kOldestOpset = 7;
/// The newest opset whose changes the importer knows. A newer model is read as if it were this one.
inline constexpr int64_t kNewestOpset = 27;

/// Reads an ONNX model into the canonical IR, in running order and not yet inferred.
Graph import_onnx(const std::filesystem::path& path);

struct OnnxExportOptions {
  std::optional<int64_t> opset;  ///< By default that of the graph's source.
  /// With more weights than this, the large ones go to PATH.data, because protobuf stops at 2 GiB.
  size_t largest_inline_bytes = size_t{1900} << 20;
};

/// Whether `export_onnx` can write this node of an inferred graph in that opset.
bool fits_opset(const Graph& graph, const Node& node, int64_t opset);

/// Writes an inferred graph as ONNX. Refuses a node that the opset cannot express.
void export_onnx(const Graph& graph, const std::filesystem::path& path, const OnnxExportOptions& options = {});

/// The same, for a model that is to appear together with other files.
void draft_onnx(const Graph& graph, const std::filesystem::path& path, Drafts& drafts,
                const OnnxExportOptions& options = {});

/// What `import_onnx` would read from the graph's export, without a file.
Graph reimported(const Graph& graph);

}  // namespace tandem
