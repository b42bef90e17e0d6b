#include "formats/file_kind.h"

#include <algorithm>
#include <array>
#include <string>

#include "graph/errors.h"
#include "graph/strings.h"
#include "system/files.h"

namespace tandem {
namespace {

constexpr size_t kEnough = 256;

struct Kind {
  std::vector<std::string_view> starts;
  std::string_view name;
  std::string_view next_step;

  bool is_at(std::string_view start) const {
    return std::ranges::any_of(starts, [&](std::string_view one) { return start.starts_with(one); });
  }
};

void reject_stand_in(std::string_view start) {
  static const std::array kinds{
      Kind{{"version https://git-lfs"}, "a Git LFS pointer", "Run `git lfs pull`."},
      Kind{{"<!doctype", "<html", "<head", "<body", "<meta", "<script", "<title", "<h1", "<?xml", "<!--"},
           "a web page",
           "Download the raw file."},
      Kind{{"404: not found", "404 not found", "entry not found", "invalid username or password", "{\"error\""},
           "a server's error message",
           "Check the address and your access, and download it again."},
  };
  if (start.starts_with(kByteOrderMark)) start.remove_prefix(kByteOrderMark.size());
  const std::string text = lowered(trimmed(start.substr(0, kEnough)));
  for (const Kind& kind : kinds) {
    if (kind.is_at(text)) invalid("this is {}, not the file itself. {}", kind.name, kind.next_step);
  }
}

}  // namespace

void reject_failed_download(const std::filesystem::path& path) { reject_stand_in(read_start(path, kEnough)); }

void reject_mistaken_start(std::string_view start, std::string_view next_step) {
  static const std::array kinds{
      Kind{{kEngineMagic}, "a tandem engine", "Run it with `tandem exec --loadEngine=FILE`, or give its model."},
      Kind{{"ptrt", "ftrt"},
           "a TensorRT plan, which only TensorRT can read",
           "Build a tandem engine from the ONNX model with `tandem exec --onnx=MODEL --saveEngine=FILE`."},
      Kind{{"PK\x03\x04", "\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"},
           "a zip archive or a pickle, as PyTorch's checkpoints are",
           "Export the model with torch.onnx.export."},
  };
  reject_stand_in(start);
  for (const Kind& kind : kinds) {
    if (kind.is_at(start)) invalid("this is {}. {}", kind.name, next_step.empty() ? kind.next_step : next_step);
  }
}

void reject_mistaken_file(const std::filesystem::path& path, std::string_view next_step) {
  const std::string start = read_start(path, kEnough);
  if (start.empty()) invalid("the file is empty. {}", next_step.empty() ? "Copy or export it again." : next_step);
  reject_mistaken_start(start, next_step);
}

}  // namespace tandem
