#include "report/next_step.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "report/trtexec_model.h"
#include "tandem/shell.h"

namespace tandem::report {
namespace {

/// The causes that lie in the target or the precision.
constexpr auto kBeyondRewriting =
    std::to_array<std::string_view>({"int8-in-trt-11", "strong-typing", "trt-without-dla"});

NextStep bind_shapes(const CheckResult& result, const std::string& check_without_shapes) {
  InputShapes shapes = result.input_shapes;
  // An image is the likeliest.
  for (const std::string& name : result.inputs_of_unknown_rank) shapes[name] = Shape(4, kDynamic);
  const auto has_gaps = [](const auto& entry) {
    return std::ranges::count(entry.second | std::views::drop(1), kDynamic) > 0;
  };
  return {fmt::format("check again with the sizes that you will run{}",
                      std::ranges::any_of(shapes, has_gaps) ? ", one for each question mark" : ""),
          fmt::format("{} --shapes {}", check_without_shapes, shapes_word(shapes))};
}

/// The model's path with another ending.
std::string sibling_word(const CheckResult& result, std::string_view extension) {
  return path_word(sibling_of(result.model, extension));
}

/// The model and the flags that `check` and `fix` share.
std::string arguments_of(const CheckResult& result, const CheckOptions& options) {
  std::string command = model_words(result.model);
  if (!options.target.board.empty()) command += " --board " + result.target.board;
  if (!options.target.jetpack.empty()) command += " --jetpack " + shell_word(options.target.jetpack);
  if (!options.target.trt.empty()) command += " --trt " + shell_word(options.target.trt);
  if (options.precision == Precision::Int8) command += " --precision int8";
  if (!options.calib.empty()) command += " --calib " + path_word(options.calib);
  if (!options.shapes.empty()) command += " --shapes " + shapes_word(options.shapes);
  return command;
}

/// Fallback stays on even for a model that fits, since TensorRT needs it to fold constants and convert formats.
std::string trtexec_command(const CheckResult& result) {
  const std::string command = trtexec_on_model(result) + trtexec_precision(result);
  return result.subgraphs.empty() ? command : command + " --useDLACore=0 --allowGPUFallback";
}

std::string calibrate_command(const CheckResult& result) {
  CheckOptions options{result.options.shapes, result.options.target};
  if (result.cache && !result.cache->is_foreign) options.calib = result.options.calib;
  return fmt::format("tandem calibrate {}{} -o {}", arguments_of(result, options), data_flags({}),
                     sibling_word(result, ".new.cache"));
}

}  // namespace

NextStep next_step(const CheckResult& result) {
  const bool is_rejected = result.verdict == Verdict::Rejected;
  const std::string_view first = result.problems.empty() ? "" : std::string_view(result.problems.front().id);
  if (first == "foreign-cache" || first == "missing-scale")
    return {"calibrate it on pictures like those that it will see", calibrate_command(result)};
  if (!result.notes.empty()) return {"rewrite it as ONNX that fits", fix_command(result, result.cache.has_value())};
  if (!is_rejected && (result.verdict == Verdict::Dla || first.empty() || first == "no-dla")) {
    return {"build and time it on the board", trtexec_command(result)};
  }
  if (std::ranges::count(result.problems, "dynamic-shapes", &Problem::id) > 0 && !is_rejected) {
    CheckOptions options = result.options;
    options.shapes = {};
    return bind_shapes(result, "tandem check " + arguments_of(result, options));
  }
  if (!is_rejected && std::ranges::count(kBeyondRewriting, first) > 0) {
    return {"read what lies behind the first cause", fmt::format("tandem rules {}", first)};
  }
  const bool is_quantized = std::ranges::count(result.problems, "explicit-quantization", &Problem::id) > 0;
  return {"rewrite it to fit", fix_command(result, result.cache || is_quantized)};
}

std::string check_command(const CheckResult& result) { return "tandem check " + arguments_of(result, result.options); }

std::string fix_command(const CheckResult& result, bool saves_cache) {
  return fmt::format("tandem fix {} -o {}{}", arguments_of(result, result.options), sibling_word(result, ".fixed.onnx"),
                     saves_cache ? " --saveCalib " + sibling_word(result, ".fixed.cache") : "");
}

std::string compare_command(const CheckResult& result) {
  return "tandem compare " + arguments_of(result, result.options);
}

std::string data_flags(const DataOptions& data) {
  if (!data.is_given()) return " --images FOLDER";
  std::string flags;
  for (const std::filesystem::path& array : data.arrays) flags += " --data " + path_word(array);
  if (data.images.empty()) return flags;
  const Preprocessing plain;
  const Preprocessing& asked = data.preprocessing;
  flags += " --images " + path_word(data.images);
  if (asked.letterbox) flags += " --letterbox";
  if (asked.fill != plain.fill) flags += fmt::format(" --fill={}", asked.fill);
  if (asked.bgr) flags += " --channel-order bgr";
  if (asked.scale) flags += fmt::format(" --scale={}", *asked.scale);
  if (asked.mean != plain.mean) flags += fmt::format(" --mean={}", fmt::join(asked.mean, ","));
  if (asked.deviation != plain.deviation) flags += fmt::format(" --std={}", fmt::join(asked.deviation, ","));
  return flags;
}

std::string engine_command(const CheckResult& result) {
  return fmt::format("{} --saveEngine={}", trtexec_command(result), sibling_word(result, ".engine"));
}

// Source: "DLA Standalone Mode" in NVIDIA's guide to TensorRT. The DLA reformats nothing there, so the tensors must
// come in one of its own formats.
std::string standalone_command(const CheckResult& result) {
  if (result.verdict != Verdict::Dla || result.subgraphs.size() != 1 || result.target.trt_major != 10) return "";
  const std::string_view format = result.options.precision == Precision::Int8 ? "int8:chw32" : "fp16:chw16";
  return fmt::format(
      "{0}{1} --useDLACore=0 --buildDLAStandalone --inputIOFormats={2} --outputIOFormats={2} "
      "--saveEngine={3}",
      trtexec_on_model(result), trtexec_precision(result), format, sibling_word(result, ".loadable"));
}

}  // namespace tandem::report
