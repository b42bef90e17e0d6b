// An input is an engine file, whose size and checksum are put right. docs/engines.md has the offsets.

#include <xxhash.h>

#include <cstring>

#include "backends/cpu/cpu_backend.h"
#include "engine/context.h"
#include "engine/engine_description.h"
#include "engine/engine_file.h"
#include "engine/shape_ranges.h"
#include "fuzz/harness.h"
#include "fuzz/mutation.h"
#include "graph/work.h"

namespace tandem::fuzz {
namespace {

constexpr size_t kChecksum = 16;
constexpr size_t kFileSize = 24;
constexpr size_t kDescriptionSize = 32;
constexpr size_t kDescription = 40;

void put(std::string& file, size_t offset, uint64_t number) { std::memcpy(&file[offset], &number, sizeof number); }

std::string sealed(std::string file) {
  if (file.size() < kDescription) return file;
  put(file, kChecksum, 0);
  put(file, kFileSize, file.size());
  put(file, kChecksum, XXH3_64bits(file.data(), file.size()));
  return file;
}

std::string_view description_in(std::string_view file) {
  if (file.size() < kDescription) return {};
  uint64_t size = 0;
  std::memcpy(&size, &file[kDescriptionSize], sizeof size);
  return file.substr(kDescription, size);
}

size_t padded(size_t size) { return size + padding_after(size).size(); }

/// A large model is slow without being wrong.
bool is_small(const Graph& graph) {
  constexpr double kMostElements = 1 << 14;
  return std::ranges::all_of(graph.values, [](const auto& entry) {
    return !entry.second.shape || nominal_count(*entry.second.shape) <= kMostElements;
  });
}

}  // namespace

void exercise(std::string_view input) {
  static const std::unique_ptr<Backend> backend = cpu::make_backend(1);
  const Engine engine = load_engine(saved_as("engine", sealed(std::string(input))));
  InputShapes shapes = choose_workload(engine, {}).shapes;
  // Otherwise every change to an input's shape would end at its range.
  std::erase_if(shapes, [&](const auto& entry) { return engine.graph.value(entry.first).has_static_shape(); });
  const Specialization model = specialize(engine.graph, shapes);
  if (!is_small(model.graph)) return;
  Context context(model, working_precision(engine), *backend);
  for (const Tensor& tensor : context.inputs()) std::ranges::fill(tensor.bytes(), std::byte{0});
  context.run();
  without_padding(context.outputs(), model.bounded_outputs);
}

std::string mutate(std::string_view input, std::string_view donor, Random& random) {
  if (input.size() < kDescription || one_in(32, random)) return mutate_bytes(input);
  std::string description(description_in(input));
  std::string weights(input.substr(std::min(padded(kDescription + description.size()), input.size())));
  if (one_in(5, random)) {
    mutate_elements(weights, random);
  } else {
    description = mutate_message("tandem.schema.Engine", description, description_in(donor), random);
  }
  std::string file = std::string(input.substr(0, kDescription)) + description;
  put(file, kDescriptionSize, description.size());
  file.resize(padded(file.size()));
  return file + weights;
}

}  // namespace tandem::fuzz
