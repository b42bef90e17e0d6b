#include "formats/caffe/weights.h"

#include <algorithm>

#include "formats/file_kind.h"
#include "formats/protobuf_file.h"
#include "system/files.h"

namespace tandem::caffe {
namespace {

struct Elements {
  DataType type;
  Bytes bytes;
};

Elements elements_of(const schema::Blob& blob) {
  if (blob.has_raw_data()) {
    constexpr std::array kTypes{DataType::Float64, DataType::Float32, DataType::Float16};
    if (!blob.has_raw_data_type()) refuse("a blob holds no real numbers. Save the model in FLOAT or FLOAT16.");
    return {kTypes[blob.raw_data_type()], as_bytes(blob.raw_data())};
  }
  if (blob.double_data().empty())
    return {DataType::Float32, std::as_bytes(std::span(blob.data().data(), blob.data_size()))};
  return {DataType::Float64, std::as_bytes(std::span(blob.double_data().data(), blob.double_data_size()))};
}

void take_blobs(auto& layers, Weights& weights) {
  for (auto& layer : layers) {
    if (layer.blobs().empty()) continue;
    Blobs& blobs = weights.layers[layer.name()].emplace_back();
    for (schema::Blob& blob : *layer.mutable_blobs()) {
      // Taken out, so that the model is never in memory twice.
      const schema::Blob taken = std::move(blob);
      blobs.push_back(concerning(fmt::format("layer '{}'", layer.name()), [&] { return tensor_of(taken); }));
    }
  }
}

}  // namespace

Tensor tensor_of(const schema::Blob& blob) {
  const auto [type, bytes] = elements_of(blob);
  Shape shape(blob.shape().dim().begin(), blob.shape().dim().end());
  if (!blob.has_shape() && blob.has_num()) shape = {blob.num(), blob.channels(), blob.height(), blob.width()};
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; }) || byte_count(type, shape) != bytes.size()) {
    invalid("a blob of {} holds {} values. The file is damaged; copy or save it again.", to_string(shape),
            bytes.size() / size_of(type));
  }
  const Tensor tensor(type, std::move(shape), allocate_aligned(bytes.size()));
  std::ranges::copy(bytes, tensor.bytes().begin());
  return tensor.cast(DataType::Float32);
}

void parse_caffemodel(const std::filesystem::path& path, google::protobuf::Message& message) {
  reject_mistaken_file(path);
  if (!parse_protobuf_file(path, message, "No caffemodel is so large; check the path."))
    invalid("this is not a caffemodel, or it is damaged or cut short. Copy it again.");
}

Weights read_weights(const std::filesystem::path& caffemodel) {
  schema::StoredNet net;
  parse_caffemodel(caffemodel, net);
  if (net.layer().empty() && net.layers().empty())
    invalid("it has no layers, so it is not a caffemodel, or it is cut short. Copy it again.");
  Weights weights{.file = caffemodel};
  take_blobs(*net.mutable_layer(), weights);
  take_blobs(*net.mutable_layers(), weights);
  return weights;
}

}  // namespace tandem::caffe
