#pragma once

#include "graph/op.h"
#include "graph/ops/normalization.h"

namespace tandem {

/// Builds a fragment that reads the values of a host graph. Each call returns the name of the value that it made.
/// Shapes are inferred and constants folded on the way, and what would change nothing makes no node.
class Sketch {
 public:
  explicit Sketch(const Graph& host) : host_(host), fragment_{.opsets = host.opsets} {}

  /// The nodes made from now on are this rewrite's, and take their names and origins from `node`.
  void stand_for(const Node& node, std::string_view rewrite);

  std::string_view rewrite() const { return model_.rewrite; }

  const Value& value(const std::string& name) const;
  const Shape& shape(const std::string& name) const { return value(name).shape.value(); }
  int64_t opset() const { return host_.opsets.at(""); }

  std::string constant(const Tensor& tensor);
  /// A constant with the element type of the value `like`. Refuses one that this type cannot hold.
  std::string weights(const std::string& like, const Tensor& tensor);
  std::string number(const std::string& like, float number) { return weights(like, Tensor::scalar(number)); }
  std::string list(const Shape& values) { return constant(Tensor::list(values)); }

  std::string op(const std::string& op, std::vector<std::string> inputs, Attributes attributes = {});
  std::vector<std::string> op_with_outputs(size_t count, const std::string& op, std::vector<std::string> inputs,
                                           Attributes attributes = {});

  /// The node that was made last.
  Call last_call() const { return {fragment_, fragment_.nodes.back()}; }

  std::string reshape(const std::string& x, const Shape& to);
  std::string transpose(const std::string& x, const std::vector<size_t>& permutation);
  std::string expand(const std::string& x, const Shape& to);
  /// Repeats each element in place, by whole numbers: a nearest Resize.
  std::string repeat(const std::string& x, const Shape& to);
  std::string slice(const std::string& x, size_t axis, int64_t start, int64_t count);
  /// With zeros; the amounts are in the order of Pad's, and negative ones crop.
  std::string pad(const std::string& x, const Shape& amounts);
  std::string sum(const std::vector<std::string>& terms);
  /// On an image, a BatchNormalization: every TensorRT makes that one Scale layer.
  std::string affine(const std::string& x, const ChannelAffine& affine);
  std::string affine(const std::string& x, float scale, float shift);

  /// The nodes that these values need.
  Graph finish(std::vector<std::string> outputs) &&;

 private:
  void borrow(const std::string& name);
  std::string add_value(std::string_view what, Value value);

  const Graph& host_;
  Graph fragment_;
  Node model_;
};

}  // namespace tandem
