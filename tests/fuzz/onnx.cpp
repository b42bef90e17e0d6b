#include "formats/onnx/onnx.h"

#include <onnx/onnx_pb.h>

#include "formats/model_format.h"
#include "fuzz/harness.h"
#include "fuzz/mutation.h"
#include "fuzz/placing.h"

namespace tandem::fuzz {
namespace {

/// Otherwise nearly every change to the shape or type of weights ends at the check of their size.
void fit_data_to_shape(onnx::TensorProto& weights) {
  constexpr int64_t kMostBytes = 4096;
  const DataType type = data_type_from_code(weights.data_type());
  if (!weights.has_raw_data() || type == DataType::Unknown) return;
  auto bytes = static_cast<int64_t>(size_of(type));
  for (const int64_t dimension : weights.dims()) {
    if (dimension < 0 || dimension > kMostBytes || bytes * dimension > kMostBytes) return;
    bytes *= dimension;
  }
  weights.mutable_raw_data()->resize(bytes);
}

}  // namespace

void exercise(std::string_view input) {
  static const std::filesystem::path data = saved_as("weights.bin", std::string(256, '\1'));
  const std::filesystem::path path = saved_as("model", input);
  format_of(path);
  infer_and_place(import_onnx(path));
}

std::string mutate(std::string_view input, std::string_view donor, Random& random) {
  std::string bytes = mutate_message("onnx.ModelProto", input, donor, random);
  onnx::ModelProto model;
  if (one_in(16, random) || !model.ParseFromString(bytes)) return bytes;
  for (onnx::TensorProto& weights : *model.mutable_graph()->mutable_initializer()) fit_data_to_shape(weights);
  return model.SerializeAsString();
}

}  // namespace tandem::fuzz
