#include "engine/samples.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace tandem {
namespace {

/// Where the seeded values of each run start: around zero, as after normalization, and above it, as in a picture.
constexpr std::array kSeededLows{-1.0, 0.0};

/// How many of the file's rows make one input.
int64_t rows_per_run(const NpyFile& file, const Shape& input) {
  return file.shape().size() == input.size() ? input[0] : 1;
}

void require_samples_of(const NpyFile& file, const std::string& name, const Shape& input) {
  const std::span<const int64_t> shape = file.shape();
  const bool fits =
      !shape.empty() && shape[0] > 0 &&
      (std::ranges::equal(shape.subspan(1), input) ||
       (!input.empty() && input[0] > 0 && std::ranges::equal(shape.subspan(1), std::span(input).subspan(1))));
  if (fits) return;
  invalid("{}: the array is {}, but the input '{}' is {}. Stack one or more samples of that shape on the first axis.",
          file.path().string(), to_string(file.shape()), name, to_string(input));
}

}  // namespace

void fill_randomly(Tensor tensor, std::mt19937& random, double low) {
  std::uniform_real_distribution<double> real(low, 1);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (is_floating(tensor.type())) {
      tensor.set_real(i, real(random));
    } else {
      tensor.set_integer(i, size_of(tensor.type()) == 1 ? static_cast<uint8_t>(random()) : 0);
    }
  }
}

Samples::Samples(const Graph& graph, const std::vector<std::filesystem::path>& files)
    : files_(files.begin(), files.end()) {
  for (const std::string& name : graph.inputs) inputs_.push_back(graph.value(name));
  if (files.empty()) {
    runs_ = kSeededLows.size();
  } else if (files.size() != inputs_.size()) {
    invalid("the model's inputs are '{}'. Give --data once for each, in that order.", fmt::join(graph.inputs, "', '"));
  }
  for (size_t index = 0; index < files_.size(); ++index) {
    const NpyFile& file = files_[index];
    require_samples_of(file, graph.inputs[index], *inputs_[index].shape);
    runs_ = std::max(runs_, ceil_div(file.shape()[0], rows_per_run(file, *inputs_[index].shape)));
  }
}

std::vector<Tensor> Samples::inputs(int64_t run) const {
  std::mt19937 random(run);
  std::vector<Tensor> tensors;
  for (size_t index = 0; index < inputs_.size(); ++index) {
    const Tensor& tensor = tensors.emplace_back(inputs_[index].type, *inputs_[index].shape);
    if (files_.empty()) {
      fill_randomly(tensor, random, kSeededLows.at(run));
      continue;
    }
    const NpyFile& file = files_[index];
    const int64_t rows = rows_per_run(file, tensor.shape());
    for (int64_t row = 0; row < rows; ++row) {
      const Tensor sample = file.row((run * rows + row) % file.shape()[0]).cast(tensor.type());
      std::ranges::copy(sample.bytes(), tensor.bytes().subspan(row * sample.bytes().size()).begin());
    }
  }
  return tensors;
}

}  // namespace tandem
