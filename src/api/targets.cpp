#include "tandem/targets.h"

#include <algorithm>

#include "dla/catalogue.h"

namespace tandem {

std::vector<std::string> known_boards() {
  std::vector<std::string> ids;
  std::ranges::transform(dla::catalogue::kBoards, std::back_inserter(ids),
                         [](const auto& board) { return std::string(board.id); });
  return ids;
}

std::vector<std::string> known_jetpacks() {
  std::vector<std::string> versions;
  std::ranges::transform(dla::catalogue::kJetPacks, std::back_inserter(versions),
                         [](const auto& jetpack) { return to_string(jetpack.version); });
  return versions;
}

}  // namespace tandem
