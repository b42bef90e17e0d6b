#include "report/convert_views.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "report/check_json.h"
#include "report/check_views.h"
#include "report/exec_json.h"
#include "report/exec_views.h"
#include "report/next_step.h"
#include "report/phrases.h"
#include "report/trtexec_model.h"

namespace tandem::report {
namespace {

constexpr size_t kRowsPerDevice = 8;

std::string range_flags(const std::vector<ShapeRange>& ranges) {
  const auto flag = [&](std::string_view name, Shape ShapeRange::* corner) {
    InputShapes shapes;
    for (const ShapeRange& range : ranges) shapes[range.input] = range.*corner;
    return fmt::format(" --{}={}", name, shapes_word(shapes));
  };
  if (ranges.empty()) return "";
  if (std::ranges::all_of(ranges, [](const ShapeRange& range) { return range.min == range.max; }))
    return flag("shapes", &ShapeRange::opt);
  return flag("minShapes", &ShapeRange::min) + flag("optShapes", &ShapeRange::opt) +
         flag("maxShapes", &ShapeRange::max);
}

std::string board_command(const ConvertedEngine& converted) {
  const EngineInfo& engine = converted.built.engine;
  std::string command = trtexec_on_model(converted.check, range_flags(converted.board_ranges));
  if (engine.precision != Precision::Fp32) command += trtexec_precision(converted.check);
  if (engine.dla) command += fmt::format(" --useDLACore={} --allowGPUFallback", engine.dla->core);
  return command + " --saveEngine=" + path_word(converted.built.saved_engine.string() + ".plan");
}

using Rows = std::vector<std::vector<std::string>>;

std::string placement_text(const CheckResult& check, bool is_verbose) {
  Rows on_dla;
  for (const DlaSubgraph& subgraph : check.subgraphs) {
    const std::string last = subgraph.layers > 1 ? " ... " + subgraph.last_node : "";
    on_dla.push_back(
        {fmt::format("DLA #{}", on_dla.size()), subgraph.first_node + last, counted(subgraph.layers, "layer")});
  }
  Rows on_gpu;
  const auto add_if_on_gpu = [&](const auto& layer) {
    if (layer.site == Site::Gpu)
      on_gpu.push_back({"GPU", layer.name, layer.reasons.empty() ? "" : layer.reasons.front().rule});
  };
  std::ranges::for_each(check.nodes, add_if_on_gpu);
  std::ranges::for_each(check.inserted, add_if_on_gpu);

  Table table({{"Device"}, {"Nodes"}, {"Count, or why"}});
  for (const Rows* rows : {&on_dla, &on_gpu}) {
    const size_t shown = is_verbose || rows->size() <= kRowsPerDevice ? rows->size() : kRowsPerDevice - 1;
    for (size_t row = 0; row < shown; ++row) table.add((*rows)[row]);
    if (shown < rows->size()) table.add({"", fmt::format("and {} more", rows->size() - shown), "--verbose lists them"});
  }
  return '\n' + table.str();
}

std::string engine_text(const ConvertedEngine& converted, bool is_verbose, Ink ink) {
  const CheckResult& check = converted.check;
  // `exec` counts tandem's own layers on each device. Here TensorRT's are of interest.
  ExecResult built = converted.built;
  const std::optional<EngineInfo::Dla> dla = std::exchange(built.engine.dla, std::nullopt);
  std::string text = exec_text(built, {.layers = is_verbose});
  if (dla) {
    text += fmt::format("\nFor DLA core {} of the {}, which is emulated here\n", dla->core, dla->description) +
            verdict_lines(check, ink) + placement_text(check, is_verbose);
  }
  const std::string fix = printable(fix_command(check, check.cache.has_value()));
  if (check.verdict == Verdict::Rejected)
    return text + fmt::format("\nThe parser of the {} is predicted to refuse the model. To rewrite it:\n  {}\n",
                              check.target.description, fix);
  if (dla && check.verdict != Verdict::Dla) text += fmt::format("\nTo rewrite it for the DLA:\n  {}\n", fix);
  return text + fmt::format("\nOnly tandem runs this engine. {} builds its own on the board:\n  {}\n",
                            ink("TensorRT", Tone::Strong), printable(board_command(converted)));
}

std::string tensor_lines(std::string_view label, const std::vector<TensorInfo>& tensors) {
  std::string text;
  for (const TensorInfo& tensor : tensors) text += labelled(label, tensor_text(tensor));
  return text;
}

}  // namespace

std::string convert_text(const ConvertResult& result, bool is_verbose, Ink ink) {
  std::string text;
  for (const std::string& note : result.notes) text += labelled("Note", note);
  if (const auto& onnx = result.onnx) {
    text += fmt::format("Wrote {} in opset {}. Of {}, {} folded away.\n", printable(onnx->saved.string()), onnx->opset,
                        counted(onnx->nodes_read, "node"), onnx->nodes_folded);
    if (!result.engine) text += tensor_lines("Input", onnx->inputs) + tensor_lines("Output", onnx->outputs);
  }
  return result.engine ? text + engine_text(*result.engine, is_verbose, ink) : text;
}

std::string convert_json(const ConvertResult& result) {
  Json json{{"schema", 1},     {"notes", result.notes}, {"inputs", Json::array()}, {"outputs", Json::array()},
            {"onnx", nullptr}, {"engine", nullptr},     {"placement", nullptr},    {"trtexec", nullptr}};
  if (const auto& onnx = result.onnx) {
    json["inputs"] = tensors_json(onnx->inputs);
    json["outputs"] = tensors_json(onnx->outputs);
    json["onnx"] = {{"path", onnx->saved.string()},
                    {"opset", onnx->opset},
                    {"nodes_read", onnx->nodes_read},
                    {"nodes_folded", onnx->nodes_folded}};
  }
  if (const auto& engine = result.engine) {
    json["inputs"] = tensors_json(engine->built.inputs);
    json["outputs"] = tensors_json(engine->built.outputs);
    json["engine"] = engine_json(engine->built.engine);
    json["engine"]["path"] = engine->built.saved_engine.string();
    if (engine->built.engine.dla) json["placement"] = check_object(engine->check);
    if (engine->check.verdict != Verdict::Rejected) json["trtexec"] = board_command(*engine);
  }
  return serialized(json);
}

}  // namespace tandem::report
