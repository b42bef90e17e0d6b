#pragma once

#include <map>
#include <string>

namespace tandem {

/// The name of the fastest kernel, by a description of the device and the problem. Only a back end reads either.
using KernelChoices = std::map<std::string, std::string>;

}  // namespace tandem
