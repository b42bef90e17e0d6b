#pragma once

#include <string>
#include <vector>

namespace tandem {

// What TargetOptions takes, in its plainest spelling.
std::vector<std::string> known_boards();
std::vector<std::string> known_jetpacks();

}  // namespace tandem
