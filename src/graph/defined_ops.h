#pragma once

#include <string_view>
#include <vector>

namespace tandem {

/// The names for which `find_op` has a definition, in alphabetical order. A few are tandem's own, which ONNX lacks.
std::vector<std::string_view> defined_ops();

}  // namespace tandem
