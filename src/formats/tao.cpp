// Sources: `decode_etlt` in NVIDIA/tao_deploy for the header, and tao_forum_faq/FAQ.md in
// NVIDIA-AI-IOT/tao_toolkit_recipes for the way to decode. For a .tlt: https://forums.developer.nvidia.com/t/298388

#include "formats/tao.h"

#include <algorithm>

#include "graph/errors.h"
#include "graph/strings.h"
#include "system/files.h"
#include "tandem/shell.h"

namespace tandem {
namespace {

constexpr size_t kLengthBytes = 4;
constexpr size_t kLongestName = 255;

constexpr std::string_view kContainer = "nvcr.io/nvidia/tao/tao-toolkit:5.0.0-tf1.15.5";
constexpr std::string_view kFaq =
    "https://github.com/NVIDIA-AI-IOT/tao_toolkit_recipes/blob/main/tao_forum_faq/FAQ.md#tlt-or-etlt";

}  // namespace

std::optional<std::string> etlt_input_name(std::string_view start) {
  // The name's length comes first, in 32 bits and little-endian.
  if (start.size() < kLengthBytes || start.substr(1, 3) != std::string_view("\0\0\0", 3)) return std::nullopt;
  const auto length = static_cast<unsigned char>(start[0]);
  const std::string_view name = start.substr(kLengthBytes, length);
  const bool is_text = std::ranges::all_of(name, [](char c) { return c > ' ' && c <= '~'; });
  return name.size() == length && is_text ? std::optional(std::string(name)) : std::nullopt;
}

void reject_encrypted_model(const std::filesystem::path& path) {
  const std::optional<std::string> input = etlt_input_name(read_start(path, kLengthBytes + kLongestName));
  const auto sibling = [&](std::string_view ending) { return path_word(sibling_of(path, ending)); };

  if (!input && lowered(path.extension().string()) != ".etlt") {
    invalid(
        "this is an encrypted training checkpoint of NVIDIA's TAO Toolkit, which tandem does not decrypt. TAO 5 "
        "exports ONNX from it with your key: `tao model TASK export --model {} --key KEY --output {}`, where TASK is "
        "the network, such as detectnet_v2. Then give tandem that file.",
        path_word(path), sibling(".onnx"));
  }
  const bool holds_uff = input && !input->empty();
  std::string content = input ? "an ONNX model" : "an ONNX or UFF model";
  if (holds_uff) content = fmt::format("a UFF model with the input '{}'", *input);
  invalid(
      "this is an encrypted export of NVIDIA's TAO Toolkit, which tandem does not decrypt. It holds {}. NVIDIA's "
      "script decode_etlt.py gets that out with your key: copy it from {} and, in the container {}, run `python "
      "decode_etlt.py -m {} -o {} -k KEY`. Then give tandem that file{}.",
      content, kFaq, kContainer, path_word(path), sibling(holds_uff ? ".uff" : ".onnx"),
      holds_uff ? "; `tandem convert --saveOnnx` makes ONNX of it" : "");
}

}  // namespace tandem
