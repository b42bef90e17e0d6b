#include "engine/engine_file.h"

#include <xxhash.h>

#include <algorithm>
#include <array>

#include "engine/engine_description.h"
#include "formats/file_kind.h"
#include "graph/host_memory.h"
#include "graph/inference.h"

namespace tandem {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kFormatVersion = 2;

/// The magic and the version keep their places in every version of the format.
struct Header {
  std::array<char, kEngineMagic.size()> magic{};
  uint64_t version = kFormatVersion;
  uint64_t checksum = 0;  ///< Of the whole file, with this field as 0.
  uint64_t file_size = 0;
  uint64_t description_size = 0;
};

uint64_t hash(const std::vector<Bytes>& pieces) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(state.get());
  for (const Bytes piece : pieces) XXH3_64bits_update(state.get(), piece.data(), piece.size());
  return XXH3_64bits_digest(state.get());
}

Bytes bytes_of(const Header& header) { return std::as_bytes(std::span(&header, 1)); }

Header read_header(const fs::path& path) {
  const size_t size = size_of_file(path);
  Header header;
  read_file(path, std::as_writable_bytes(std::span(&header, 1)).first(std::min(size, sizeof header)));

  if (!std::ranges::equal(header.magic, kEngineMagic)) {
    reject_mistaken_file(path);
    invalid("this is not a tandem engine. A TensorRT plan runs only in TensorRT, and a model goes to --onnx.");
  }
  if (header.version > kFormatVersion) {
    invalid(
        "the engine has format version {}, and this tandem reads up to {}. If the file is not damaged, it comes "
        "from a newer tandem: upgrade, or build the engine again.",
        header.version, kFormatVersion);
  }
  if (size < sizeof header || size != header.file_size) {
    invalid("the engine is cut short or damaged: it has {} bytes, not the {} that it records. Copy or build it again.",
            size, header.file_size);
  }
  return header;
}

Engine read_engine(const fs::path& path) {
  Header header = read_header(path);
  const size_t size = header.file_size;
  require_memory("the engine", size, free_host_memory());
  const std::shared_ptr<std::byte> storage = allocate_aligned(size);
  const std::span<std::byte> file(storage.get(), size);
  read_file(path, file);

  try {
    const uint64_t checksum = std::exchange(header.checksum, 0);
    const Bytes body = file.subspan(sizeof header);
    if (hash({bytes_of(header), body}) != checksum) invalid("its checksum does not match");
    const size_t description_end = sizeof header + std::min<size_t>(header.description_size, body.size());
    const size_t weights_start = std::min(size, description_end + padding_after(description_end).size());

    Engine engine = decode_engine(body.first(description_end - sizeof header), {storage, storage.get() + weights_start},
                                  size - weights_start);
    sort_topologically(engine.graph);
    infer(engine.graph);
    return engine;
  } catch (const Error& error) {
    invalid("the engine is damaged or was altered: {}. Copy or build it again.", error.what());
  }
}

}  // namespace

void save_engine(const Engine& engine, const fs::path& path) {
  const auto [description, weights] = encode_engine(engine.info, engine.graph, engine.kernels);
  Header header{.description_size = description.size()};
  std::ranges::copy(kEngineMagic, header.magic.begin());

  std::vector<Bytes> pieces{bytes_of(header), as_bytes(description), padding_after(sizeof header + description.size())};
  pieces.insert(pieces.end(), weights.begin(), weights.end());
  for (const Bytes piece : pieces) header.file_size += piece.size();
  header.checksum = hash(pieces);
  concerning(path.string(), [&] { write_file(path, pieces); });
}

Engine load_engine(const fs::path& path) {
  return concerning(path.string(), [&] { return read_engine(path); });
}

uint64_t fingerprint(const Graph& graph) {
  auto [description, pieces] = encode_engine({}, graph);
  pieces.push_back(as_bytes(description));
  return hash(pieces);
}

uint64_t fingerprint(std::string_view text) { return text.empty() ? 0 : hash({as_bytes(text)}); }

}  // namespace tandem
