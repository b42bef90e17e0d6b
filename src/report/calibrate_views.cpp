#include "report/calibrate_views.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/check_views.h"
#include "report/json.h"
#include "report/next_step.h"
#include "report/phrases.h"
#include "report/words.h"

namespace tandem::report {
namespace {

std::string sources(const CalibrateResult& result) {
  using enum TensorScale::Source;
  std::string text;
  const auto add = [&](size_t count, std::string_view what) {
    if (count > 0) text += fmt::format("  {:>5} {}\n", count, what);
  };
  const auto from = [&](TensorScale::Source source) {
    return std::ranges::count(result.scales, source, &TensorScale::source);
  };
  add(from(Data),
      fmt::format("measured on {}, by {}", counted(result.samples, "sample"), word_for(result.options.method.kind)));
  add(from(Cache), "from " + printable(result.options.calib.string()));
  add(from(QuantizeNode), "from Q/DQ nodes");
  add(from(Neighbours), "derived from their neighbours");
  add(std::ranges::count_if(result.scales, &TensorScale::is_shared),
      "of them shared across pools, concatenations, sums and moves");
  return text;
}

std::string scale_table(const CalibrateResult& result) {
  Table table({{"Range", kRight}, {"From"}, {"Tensor"}});
  for (const TensorScale& entry : result.scales) {
    table.add({fmt::format("{:.4g}", range_of(entry.scale)),
               fmt::format("{}{}", word_for(entry.source), entry.is_shared ? ", shared" : ""), entry.name});
  }
  return '\n' + table.str();
}

/// Empty where the files that it needs were not written.
std::string board_command(const CalibrateResult& result) {
  const CalibrateOptions& options = result.options;
  const bool is_complete = !options.output.empty() && (!result.was_quantized || !options.save_onnx.empty());
  // TensorRT 11 reads no cache.
  return is_complete && result.check.target.trt_major < 11 && result.check.verdict != Verdict::Rejected
             ? engine_command(result.check)
             : "";
}

std::string files(const CalibrateResult& result) {
  const CalibrateOptions& options = result.options;
  std::string text = options.output.empty() ? ""
                                            : fmt::format("Wrote {}, with the header {}\n",
                                                          printable(options.output.string()), result.header);
  if (!options.save_onnx.empty()) {
    text += fmt::format(
        "Wrote {}, {}\n", printable(options.save_onnx.string()),
        result.was_quantized ? "the model without Q/DQ nodes" : "the model with Q/DQ nodes, for builds on the GPU");
  } else if (result.was_quantized) {
    text += "The cache is for the model without its Q/DQ nodes, which --saveOnnx writes.\n";
  }
  return text;
}

Json json_of(const TensorScale& entry) {
  return {{"name", entry.name},
          {"scale", entry.scale},
          {"range", range_of(entry.scale)},
          {"source", word_for(entry.source)},
          {"shared", entry.is_shared}};
}

}  // namespace

std::string calibrate_text(const CalibrateResult& result, bool is_verbose, Ink ink) {
  const CheckResult& check = result.check;
  std::string text = title_line(check) + section(counted(result.scales.size(), "scale") + ':', sources(result), ink) +
                     (is_verbose ? scale_table(result) : "") + '\n';
  if (const std::vector<std::string>& missing = check.cache->missing; !missing.empty()) {
    text += ink(
        wrapped(printable(fmt::format("Without a scale: {}, first '{}'. Their layers are predicted to run in FP16.{}",
                                      counted(missing.size(), "tensor"), missing.front(),
                                      result.samples > 0 ? "" : " With --images or --data they are measured."))),
        Tone::Doubtful);
  }
  text += paragraphs(result.notes);
  text += files(result);
  if (const std::string command = board_command(result); !command.empty()) {
    text +=
        fmt::format("\n{} see what INT8 loses, at best on other samples:\n  {}\nThen build it on the board:\n  {}\n",
                    ink("Next,", Tone::Strong), printable(compare_command(check) + data_flags(result.options.data)),
                    printable(command));
  }
  return text;
}

std::string calibrate_json(const CalibrateResult& result) {
  const CalibrateOptions& options = result.options;
  const std::string_view without_data = options.calib.empty() ? "qdq" : "cache";
  return serialized({{"schema", 1},
                     {"output", or_null(options.output.string())},
                     {"onnx", or_null(options.save_onnx.string())},
                     {"header", result.header},
                     {"method", result.samples > 0 ? word_for(options.method.kind) : without_data},
                     {"samples", result.samples},
                     {"tensors", result.scales.size()},
                     {"missing", result.check.cache->missing},
                     {"notes", result.notes},
                     {"trtexec", or_null(board_command(result))},
                     {"scales", list_of(result.scales, json_of)}});
}

}  // namespace tandem::report
