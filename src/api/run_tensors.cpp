#include "api/run_tensors.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "engine/samples.h"
#include "formats/file_kind.h"
#include "graph/tensor_names.h"
#include "system/files.h"

namespace tandem {
namespace {

void read_raw(const std::filesystem::path& path, const Tensor& tensor, const TensorInfo& input) {
  const size_t size = size_of_file(path);
  if (size != tensor.bytes().size()) {
    reject_failed_download(path);
    invalid(
        "it has {} bytes, but the input '{}' ({} {}) takes {}. Save the raw elements alone, as NumPy's tofile "
        "does, and check the type and --shapes.",
        size, input.name, input.type, to_string(input.shape), tensor.bytes().size());
  }
  read_file(path, tensor.bytes());
}

}  // namespace

InputFiles checked_input_files(const InputFiles& files, const std::vector<TensorInfo>& inputs) {
  std::vector<std::string> names;
  std::ranges::transform(inputs, std::back_inserter(names), &TensorInfo::name);
  InputFiles by_input;
  for (const auto& [name, path] : files) {
    const std::optional<std::string> input = find_tensor(names, name);
    if (!input) {
      invalid("{}: it is given for '{}', which is no input. The inputs are: '{}'.", path.string(), name,
              fmt::join(names, "', '"));
    }
    concerning(path.string(), [&] { return size_of_file(path); });
    by_input[*input] = path;
  }
  return by_input;
}

void fill_inputs(const std::vector<Tensor>& tensors, const std::vector<TensorInfo>& inputs, const InputFiles& files) {
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): the same inputs on every machine are the point.
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto file = files.find(inputs[i].name);
    if (file == files.end()) {
      fill_randomly(tensors[i], random);
    } else {
      concerning(file->second.string(), [&] { read_raw(file->second, tensors[i], inputs[i]); });
    }
  }
}

decltype(TensorInfo::values) values_of(const Tensor& tensor) {
  if (is_floating(tensor.type())) return tensor.to_floats();
  return tensor.to_ints();
}

}  // namespace tandem
