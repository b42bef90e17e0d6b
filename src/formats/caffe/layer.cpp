#include "formats/caffe/layer.h"

#include <algorithm>
#include <cstdlib>

#include "graph/limits.h"

namespace tandem::caffe {
namespace {

/// Fresh pages from calloc cost neither time nor memory until something writes to them, and `check` never does.
Tensor untouched_zeros(Shape shape) {
  constexpr int64_t kMostElements = int64_t{1} << 30;
  std::ranges::replace(shape, kDynamic, 1);
  if (element_count(shape) > kMostElements)
    invalid("its weights would be {}, which is more than a caffemodel can hold", to_string(shape));
  auto* zeros = static_cast<std::byte*>(std::calloc(element_count(shape), sizeof(float)));
  // A refusal would make `check` pass the layer through as an unknown one.
  if (!zeros) invalid("its weights would be {}, which is more than the memory holds", to_string(shape));
  return {DataType::Float32, std::move(shape), {zeros, std::free}};
}

/// Old files have four dimensions for all blobs, and converters choose their own, so only like shapes are compared.
bool fits(Shape stored, Shape wanted) {
  std::erase(stored, 1);
  std::erase(wanted, 1);
  return stored.size() == wanted.size() ? stored == wanted : element_count(stored) == element_count(wanted);
}

}  // namespace

Tensor filled(int64_t count, float value) {
  if (count > limits::kWindow) invalid("it has {} channels, and the limit is {}", count, limits::kWindow);
  return Tensor::from_floats({count}, std::vector<float>(count, value));
}

Layer::Layer(Graph& graph, const schema::Layer& given, const Origin& origin, std::vector<std::string> bottom_values,
             const Blobs* blobs, Surroundings around)
    : NodeWriter(graph, origin.name, {origin}),
      settings(given),
      bottoms(std::move(bottom_values)),
      surroundings(around),
      blobs_(blobs) {}

int64_t Layer::size(size_t axis, size_t bottom_index) const {
  const Shape& whole = shape(bottom(bottom_index));
  if (axis >= whole.size()) invalid("its bottom of {} has no axis {}", to_string(whole), axis);
  if (axis == 0 && whole[0] == kDynamic) require_fixed_batch();
  if (whole[axis] == kDynamic) invalid("the size of its bottom is unknown");
  return whole[axis];
}

int64_t Layer::axis(int64_t given) const {
  const size_t resolved = resolve_axis(given, rank());
  if (resolved == 0) require_fixed_batch();
  return static_cast<int64_t>(resolved);
}

void Layer::require_rank(size_t least, size_t most) const {
  if (rank() >= least && rank() <= most) return;
  invalid("its bottom is {}, but needs {}{} axes", to_string(shape(bottom())), least == most ? "" : "at least ", least);
}

void Layer::require_fixed_batch() const {
  if (surroundings.declared_batch) throw MixesSamples();
}

Tensor Layer::next_blob(Shape shape) {
  const size_t index = blobs_taken_++;
  if (std::ranges::count(shape, 0) > 0) invalid("its weights would be {}", to_string(shape));
  if (!blobs_) return untouched_zeros(std::move(shape));
  if (index >= blobs_->size()) invalid("it needs more than the {} blobs that are stored for it", blobs_->size());

  const Tensor& stored = (*blobs_)[index];
  if (const auto open = std::ranges::find(shape, kDynamic); open != shape.end()) {
    std::ranges::replace(shape, kDynamic, 1);
    *open = std::max<int64_t>(stored.size() / element_count(shape), 1);
  }
  if (!fits(stored.shape(), shape)) {
    invalid("its blob {} is stored as {}, but its settings and its bottom of {} need {}", index,
            to_string(stored.shape()), to_string(this->shape(bottom())), to_string(shape));
  }
  return stored.reshaped(std::move(shape));
}

std::string Layer::affine(const std::string& x, const Tensor& scale, const Tensor& shift) {
  const int64_t count = scale.size();
  return op("BatchNormalization",
            {x, constant(scale), constant(shift), constant(filled(count, 0)), constant(filled(count, 1))},
            {{"epsilon", 0.0F}});
}

std::string Layer::affine(const std::string& x, double scale, double shift) {
  if (scale == 1 && shift == 0) return x;
  if (shape(x).size() == 4 && shape(x)[1] != kDynamic) {
    return affine(x, filled(shape(x)[1], static_cast<float>(scale)), filled(shape(x)[1], static_cast<float>(shift)));
  }
  const std::string scaled = scale == 1 ? x : op("Mul", {x, number(scale)});
  return shift == 0 ? scaled : op("Add", {scaled, number(shift)});
}

void Layer::finish(const std::vector<std::string>& top_names) && {
  if (tops_.size() != top_names.size()) invalid("it has {} tops, but gives {}", top_names.size(), tops_.size());
  if (blobs_taken_ > 0 && blobs_taken_ < stored_blobs())
    invalid("{} blobs are stored for it, but its settings need {}", stored_blobs(), blobs_taken_);

  for (size_t index = 0; index < tops_.size(); ++index) {
    const bool is_bottom = std::ranges::count(bottoms, tops_[index]) > 0;
    rename(is_bottom ? op("Identity", {tops_[index]}) : tops_[index], top_names[index]);
  }
  commit();
}

}  // namespace tandem::caffe
