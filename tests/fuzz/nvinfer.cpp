// An input is a config, a form feed and the file labels.txt.

#include "fuzz/harness.h"
#include "vision/nvinfer/interpreter.h"
#include "vision/nvinfer/lint.h"

namespace tandem::fuzz {

void exercise(std::string_view input) {
  static const dla::Target target = dla::resolve_target({});
  const auto [text, label_text] = split_at('\f', input);
  const std::filesystem::path label_file = saved_as("labels.txt", label_text);
  nvinfer::Findings findings;
  const nvinfer::Config config = nvinfer::read_config(saved_as("config", text), {}, findings);
  // No other file of this machine is to be read.
  const bool has_labels = config.settings.path("labelfile-path") == label_file;
  const nvinfer::Labels labels = has_labels ? read_labels(config, findings) : nvinfer::Labels();
  const nvinfer::Interpreter interpreter(config, labels, "", findings);
  lint_keys(config, findings);
  lint_engine(config, target, findings);
  lint_thresholds(config, findings);
  meaning_of(config);
}

}  // namespace tandem::fuzz
