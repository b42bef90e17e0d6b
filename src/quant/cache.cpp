#include "quant/cache.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <ranges>
#include <unordered_set>

#include "graph/ops/reshaping.h"
#include "graph/strings.h"

namespace tandem::quant {
namespace {

bool is_header(std::string_view line) {
  return lowered(line.substr(0, 4)) == "trt-" && line.size() > 4 &&
         std::isdigit(static_cast<unsigned char>(line[4])) != 0 && line.find(':') == std::string_view::npos;
}

/// All eight digits are required, since a line that was cut short would read as a tiny scale.
std::optional<float> parse_scale(std::string_view digits) {
  if (digits.starts_with("0x") || digits.starts_with("0X")) digits.remove_prefix(2);
  uint32_t bits = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), bits, 16);
  if (error != std::errc() || end != digits.data() + digits.size() || (digits.size() != 8 && bits != 0))
    return std::nullopt;
  return std::bit_cast<float>(bits);
}

void add_entry(Cache& cache, std::string_view line, size_t number) {
  constexpr size_t kLongestQuote = 60;
  const size_t colon = line.rfind(':');
  const std::optional<float> scale =
      colon == std::string_view::npos ? std::nullopt : parse_scale(trimmed(line.substr(colon + 1)));
  if (!scale && line.starts_with('#')) return;
  if (is_header(line)) invalid("line {}: a second cache starts here. Keep one in each file.", number);
  if (!scale || colon == 0) {
    invalid(
        "line {}: '{}' is not a name, a colon and the eight hexadecimal digits of a scale. Mend the line, or "
        "calibrate again.",
        number, line.substr(line.size() - std::min(line.size(), kLongestQuote)));
  }
  const std::string_view name = trimmed(line.substr(0, colon));
  if (std::isnan(*scale) || *scale < 0)
    invalid("line {}: the scale of '{}' is {}, and must be positive. Calibrate again.", number, name, *scale);
  const auto [entry, is_new] = cache.entries.try_emplace(std::string(name), *scale, number);
  if (!is_new && entry->second.scale != *scale) {
    invalid("line {}: '{}' has another scale in line {}. Delete one of the two.", number, name, entry->second.line);
  }
}

/// The older parsers have no tensor on one side of a Dropout or a flattening, so TensorRT's caches have no entry.
void share_across_reshapes(const Graph& graph, Scales& scales) {
  const auto share = [&](const std::string& from, const std::string& to) {
    if (scales.contains(from)) scales.emplace(to, scales[from]);
  };
  auto reshapes = graph.nodes | std::views::filter(only_reshapes);
  for (const Node& node : reshapes | std::views::reverse) share(node.outputs[0], node.inputs[0]);
  for (const Node& node : reshapes) share(node.inputs[0], node.outputs[0]);
}

}  // namespace

Cache parse_cache(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    invalid(
        "line {}: this is binary or UTF-16, and a calibration cache is plain text. Save it as UTF-8, or calibrate "
        "again.",
        1 + std::ranges::count(text.substr(0, text.find('\0')), '\n'));
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Cache cache;
  for (size_t number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = trimmed(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    if (line.empty()) continue;
    if (!cache.header.empty()) {
      add_entry(cache, line, number);
    } else if (is_header(line)) {
      cache.header = line;
    } else if (parse_scale(trimmed(line.substr(line.rfind(':') + 1)))) {
      break;  // A title may stand above the header, but no scale.
    }
  }
  if (cache.header.empty()) {
    invalid(
        "line 1: a calibration cache starts with a header such as {}, and this file does not. Give the cache "
        "that TensorRT or `tandem calibrate` wrote.",
        cache_header(10, 3, 0));
  }
  return cache;
}

Scales scales_for(const Graph& graph, const Cache& cache) {
  Scales scales;
  for (const auto& [name, value] : graph.values) {
    const auto found = cache.entries.find(trimmed(name));
    if (found == cache.entries.end() || !graph.is_activation(name)) continue;
    const auto [scale, line] = found->second;
    // TensorRT does write such scales, for weights too, and then fails to build with them.
    if (!std::isnormal(scale)) {
      invalid(
          "line {}: the scale of '{}' is {}, which nothing can be quantized with. Delete the line, or calibrate "
          "again.",
          line, name, scale);
    }
    scales.emplace(name, scale);
  }
  if (graph.parser != Parser::Onnx) share_across_reshapes(graph, scales);
  return scales;
}

Kinship kinship(const Graph& graph, const Cache& cache) {
  Kinship found;
  for (const auto& [name, entry] : cache.entries) {
    const bool is_shared = graph.values.contains(name);
    if (is_shared) ++found.shared;
    if (is_shared || !(name.starts_with("(Unnamed ") || name.starts_with("ONNXTRT_"))) ++found.named;
  }
  return found;
}

// Source: NV_TENSORRT_VERSION in NvInferRuntimeCommon.h and NvInferRuntimeBase.h of NVIDIA/TensorRT.
std::string cache_header(int major, int minor, int patch) {
  return fmt::format("TRT-{}-EntropyCalibration2", major * (major < 10 ? 1000 : 10000) + minor * 100 + patch);
}

std::string format_cache(std::string_view header, const Graph& graph, const Cache& base) {
  std::string text = fmt::format("{}\n", header);
  std::unordered_set<std::string_view> written;
  const auto write = [&](std::string_view name, float scale) {
    if (name.find_first_of("\r\n") == std::string_view::npos && written.insert(trimmed(name)).second)
      text += fmt::format("{}: {:08x}\n", name, std::bit_cast<uint32_t>(scale));
  };
  const auto write_own = [&](const std::string& name) {
    if (const auto found = graph.scales.find(name); found != graph.scales.end()) write(name, found->second);
  };
  std::ranges::for_each(graph.inputs, write_own);
  for (const Node& node : graph.nodes) std::ranges::for_each(node.outputs, write_own);
  for (const auto& [name, entry] : base.entries) write(name, entry.scale);
  return text;
}

}  // namespace tandem::quant
