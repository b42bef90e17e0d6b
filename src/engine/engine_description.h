#pragma once

#include "engine/engine.h"
#include "system/files.h"

namespace tandem {

inline constexpr size_t kWeightAlignment = 64;

/// Zeros that bring `size` to a multiple of kWeightAlignment.
Bytes padding_after(size_t size);

/// An engine as the bytes of engine.proto, and its weights, which stay where they are.
struct EncodedEngine {
  std::string description;
  std::vector<Bytes> weights;
};

EncodedEngine encode_engine(const EngineInfo& info, const Graph& graph, const KernelChoices& kernels = {});

/// The tensors share `weights`. The graph is not yet checked or inferred.
Engine decode_engine(Bytes description, const std::shared_ptr<std::byte>& weights, size_t weights_size);

}  // namespace tandem
