#include "formats/tensorflow/checkpoint.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "graph/errors.h"
#include "graph/strings.h"
#include "system/files.h"

namespace tandem {
namespace {

namespace fs = std::filesystem;

fs::path with_ending(fs::path prefix, std::string_view ending) { return prefix += ending; }

std::vector<std::string> graphs_in(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code unlisted;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unlisted)) {
    if (lowered(entry.path().extension().string()) == ".meta") names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

/// The newest checkpoint is named first, by a path on the machine that trained it.
fs::path newest_prefix(const fs::path& list) {
  const std::string text = read_whole_file(list, 1 << 20);
  const size_t start = text.find('"', text.find("model_checkpoint_path"));
  const size_t end = text.find('"', start + 1);
  if (start == std::string::npos || end == std::string::npos)
    invalid("the file `checkpoint` names no model_checkpoint_path. Give the .meta file instead.");
  const std::string path = text.substr(start + 1, end - start - 1);
  return list.parent_path() / path.substr(path.find_last_of("/\\") + 1);
}

fs::path prefix_in(const fs::path& folder) {
  const std::vector<std::string> graphs = graphs_in(folder);
  if (fs::is_regular_file(folder / "checkpoint")) {
    fs::path newest = newest_prefix(folder / "checkpoint");
    if (graphs.empty() || fs::exists(with_ending(newest, ".index")) || fs::exists(newest)) return newest;
  }
  if (graphs.empty()) invalid("this folder holds no .meta file, so its checkpoint has no graph. Copy that too.");
  if (graphs.size() > 1) invalid("this folder holds several checkpoints. Name one: {}.", fmt::join(graphs, ", "));
  return (folder / graphs.front()).replace_extension();
}

fs::path prefix_of(fs::path path) {
  if (fs::is_directory(path)) return prefix_in(path);
  if (path.filename() == "checkpoint" && fs::exists(path)) return prefix_in(path.parent_path());
  const std::string ending = lowered(path.extension().string());
  return ending == ".meta" || ending == ".index" || ending.starts_with(".data-") ? path.replace_extension() : path;
}

}  // namespace

Checkpoint find_checkpoint(const fs::path& path) {
  const fs::path prefix = prefix_of(fs::absolute(path));
  Checkpoint checkpoint{with_ending(prefix, ".meta"), prefix};
  if (!fs::exists(checkpoint.graph)) {
    // Training often writes the graph once, and the variables at every step.
    const std::vector<std::string> graphs = graphs_in(prefix.parent_path());
    if (graphs.size() != 1) {
      invalid(
          "this checkpoint has no graph: {} is missing. Copy that too; TensorFlow 2 writes none, so export a "
          "SavedModel from it.",
          checkpoint.graph.filename().string());
    }
    checkpoint.graph = prefix.parent_path() / graphs.front();
  }
  if (!fs::exists(with_ending(prefix, ".index")) && !fs::is_regular_file(prefix)) {
    invalid("this checkpoint has no variables. Copy {0}.index and {0}.data-* beside it.", prefix.filename().string());
  }
  return checkpoint;
}

}  // namespace tandem
