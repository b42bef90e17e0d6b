#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "graph/tensor.h"

namespace onnx {
class GraphProto;
class TensorProto;
}  // namespace onnx

namespace tandem {

/// The file that holds the elements, as the model names it. Empty if they are in the model.
std::optional<std::string> external_location(const onnx::TensorProto& proto);

/// For all tensors together, since any number of them may lie in one small file.
void require_room_for_external_data(const onnx::GraphProto& graph);

/// Takes the elements out of `proto`, without a copy where it can. External data is found beside `model_path`.
Tensor take_tensor(onnx::TensorProto& proto, const std::filesystem::path& model_path);

}  // namespace tandem
