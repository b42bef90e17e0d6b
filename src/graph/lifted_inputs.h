#pragma once

#include "graph/node.h"

// An attribute that later opsets take as an input is lifted into a constant input on import. The constant's name is
// all that tells it from an input of the file.
namespace tandem {

inline std::string lifted_input_name(const Node& node, size_t index) {
  return fmt::format("{}_input{}", node.name, index);
}

/// By its start, since a name that is taken gets a suffix.
inline bool is_lifted_input(const Node& node, size_t index) {
  return node.inputs[index].starts_with(lifted_input_name(node, index));
}

}  // namespace tandem
