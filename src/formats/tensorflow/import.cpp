#include <driver_files.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstdlib>
#include <ranges>

#include "formats/file_kind.h"
#include "formats/onnx/onnx.h"
#include "formats/tensorflow/checkpoint.h"
#include "formats/tensorflow/tensorflow.h"
#include "graph/strings.h"
#include "system/cleanup.h"
#include "system/files.h"
#include "system/process.h"

namespace tandem {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// The exit statuses of driver/main.py.
constexpr int kUnreadable = 10;
constexpr int kUnconvertible = 11;
constexpr int kNotInstalled = 12;

constexpr std::string_view kHowToInstall =
    "Install it with `python3 -m pip install tensorflow tf2onnx`, best in a virtual environment, and activate that or "
    "set TANDEM_PYTHON to its python.";

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): tandem never sets one.
  return value ? value : "";
}

class ScratchFolder {
 public:
  ScratchFolder() {
    const std::string_view chosen = environment_variable("TMPDIR");
    std::string name = fs::absolute(chosen.empty() ? "/tmp" : chosen) / "tandem-XXXXXX";
    if (!mkdtemp(name.data())) invalid("cannot create {}. Set TMPDIR to a folder that you can write to.", name);
    path_ = name;
  }
  fs::path operator/(std::string_view name) const { return path_ / name; }

 private:
  fs::path path_;
  Cleanup removal_{[this] {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }};
};

/// Without importing it, which takes seconds, and without looking in the working folder.
bool has_tf2onnx(const std::string& python) {
  constexpr auto kProbe =
      "import sys; sys.path = [p for p in sys.path if p]; import importlib.util as u; sys.exit(not "
      "u.find_spec('tf2onnx'))";
  const Ending ending = run_process({python, "-c", kProbe}, {}, [](std::string_view) {});
  return ending.status == 0 && ending.signal == 0;
}

/// The whole PATH is searched, since scripts/run puts its own environment before the user's.
std::string find_python() {
  if (const std::string_view chosen = environment_variable("TANDEM_PYTHON"); !chosen.empty())
    return std::string(chosen);
  for (const auto folder : std::views::split(environment_variable("PATH"), ':')) {
    std::string python = fs::path(folder.begin(), folder.end()) / "python3";
    if (!folder.empty() && access(python.c_str(), X_OK) == 0 && has_tf2onnx(python)) return python;
  }
  invalid("TensorFlow's models are read through tf2onnx, which no python3 on the PATH has. {}", kHowToInstall);
}

struct Source {
  std::string kind;
  fs::path path;
  fs::path variables;
};

Source source_of(const fs::path& path, ModelFormat format) {
  if (format == ModelFormat::Checkpoint) {
    const Checkpoint checkpoint = find_checkpoint(path);
    return {"checkpoint", checkpoint.graph, checkpoint.prefix};
  }
  const fs::path whole = fs::absolute(path);
  if (format == ModelFormat::SavedModel) return {"saved-model", fs::is_directory(path) ? whole : whole.parent_path()};
  if (format == ModelFormat::Keras) return {"keras", whole};
  return {format == ModelFormat::Tflite ? "tflite" : "graph", whole};
}

Words flags_for(const Source& source, const ModelFile& model, const InputShapes& sizes) {
  Words flags;
  if (!source.variables.empty()) flags.push_back("--variables=" + source.variables.string());
  for (const std::string& output : model.outputs) flags.push_back("--output=" + output);
  for (const ModelInput& input : model.inputs)
    flags.push_back(fmt::format("--input={}={}", input.name, fmt::join(input.dimensions, "x")));
  for (const auto& [name, shape] : sizes) flags.push_back(fmt::format("--shape={}={}", name, fmt::join(shape, "x")));
  return flags;
}

void run_driver(const Words& words, const fs::path& onnx) {
  constexpr size_t kKeptBytes = 2048;
  std::string tail;
  const auto keep_tail = [&](std::string_view text) {
    tail += text;
    tail.erase(0, tail.size() - std::min(tail.size(), kKeptBytes));
  };
  const Ending ending = concerning("the Python for tf2onnx, which TANDEM_PYTHON chooses",
                                   [&] { return run_process(words, {}, keep_tail); });
  if (ending.status == 0 && ending.signal == 0) {
    if (fs::exists(onnx)) return;
    invalid("{} wrote no model, so it seems to be no Python with tf2onnx. {}", words[0], kHowToInstall);
  }

  std::string_view cause = trimmed(tail);
  cause.remove_prefix(cause.rfind('\n') + 1);
  if (cause.ends_with('.')) cause.remove_suffix(1);
  if (ending.status == kUnreadable) invalid("{}.", cause);
  if (ending.status == kNotInstalled)
    invalid("TensorFlow's models are read through tf2onnx, which {} cannot load: {}. {}", words[0], cause,
            kHowToInstall);
  if (ending.status == kUnconvertible)
    invalid("tf2onnx cannot convert it: {}. Check that the file is whole, and that TensorFlow loads it.", cause);
  refuse("{} {} while converting it. Check the free memory, and that it can import tensorflow.{}", words[0],
         ending.signal != 0 ? fmt::format("was ended by signal {}", ending.signal)
                            : fmt::format("failed with status {}", ending.status),
         cause.empty() ? "" : fmt::format(" Its last words: {}.", cause));
}

/// The files that the weights may have come from.
std::set<std::string> files_of(const Source& source) {
  std::set<std::string> files{source.path};
  std::error_code unlisted;
  if (source.variables.empty()) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source.path, unlisted)) {
      const fs::path& path = entry.path();
      if (path.stem() == "saved_model" || path.stem() == "variables") files.insert(path);
    }
    return files;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(source.variables.parent_path(), unlisted)) {
    const std::string ending = entry.path().extension();
    if (entry.path().stem() == source.variables.filename() && (ending == ".index" || ending.starts_with(".data-")))
      files.insert(entry.path());
  }
  return files;
}

}  // namespace

Graph import_tensorflow(const ModelFile& model, ModelFormat format, const InputShapes& sizes) {
  const std::string python = find_python();
  const Source source = source_of(model.path, format);
  const std::set<std::string> files = files_of(source);
  for (const std::string& file : files) {
    if (fs::is_regular_file(file)) concerning(file, [&] { reject_failed_download(file); });
  }
  const ScratchFolder scratch;
  for (const auto& [name, text] : kDriverFiles) write_file(scratch / name, {as_bytes(text)});

  const fs::path onnx = scratch / "model.onnx";
  Words words{python, scratch / "main.py", source.kind, source.path, onnx};
  std::ranges::move(flags_for(source, model, sizes), std::back_inserter(words));
  run_driver(words, onnx);
  Graph graph = concerning("what tf2onnx made of it", [&] { return import_onnx(onnx); });
  graph.data_files = files;
  return graph;
}

}  // namespace tandem
