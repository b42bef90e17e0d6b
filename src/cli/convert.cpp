// The one-letter flags and their defaults are tao-converter's. docs/convert.md has the source.

#include "tandem/convert.h"

#include <fmt/ranges.h>

#include "cli/command.h"
#include "cli/model_flags.h"
#include "cli/named_values.h"
#include "cli/terminal.h"
#include "cli/waiting.h"
#include "graph/errors.h"
#include "report/convert_views.h"

namespace tandem::cli {
namespace {

constexpr auto kDefaultEngine = "saved.engine";
constexpr auto kDefaultCache = "cal.bin";

struct ConvertFlags {
  ModelFlags model;
  ConvertOptions options;
  ModelInput input;
  std::vector<std::string> outputs;
  std::vector<std::string> profiles;
  bool json = false;
  bool verbose = false;
};

/// `NAME,MIN,OPT,MAX`. The name may have commas of its own.
ShapeRange parse_profile(std::string_view text) {
  ShapeRange range;
  std::string_view rest = text;
  for (Shape* shape : {&range.max, &range.opt, &range.min}) {
    const size_t comma = rest.rfind(',');
    if (comma == std::string_view::npos)
      invalid("'{}' is not NAME,MIN,OPT,MAX, as in input,1x3x224x224,4x3x224x224,8x3x224x224", text);
    *shape = parse_shape(rest.substr(comma + 1));
    rest = rest.substr(0, comma);
  }
  range.input = rest;
  return range;
}

void add_tao_flags(CLI::App& command, ConvertFlags& flags) {
  ConvertOptions& options = flags.options;
  command.option_defaults()->group("tao-converter's flags");
  command.add_option("-e,--saveEngine", options.save_engine, "The engine to write; saved.engine unless --saveOnnx")
      ->type_name("FILE");
  add_list_flag(
      command, "-d", [&](std::string_view list) { flags.input.dimensions = parse_dimensions(list); },
      "The input's dimensions, without the batch")
      ->type_name("C,H,W")
      ->delimiter('\0');
  add_choice(command, "-i", flags.input.order,
             {{"nchw", InputOrder::Nchw}, {"nhwc", InputOrder::Nhwc}, {"nc", InputOrder::Nc}},
             "The order of the input's axes; by default nchw");
  command.add_option("-o", flags.outputs, "The outputs")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_choice(command, "-t,--precision", options.precision,
             {{"fp32", Precision::Fp32}, {"fp16", Precision::Fp16}, {"int8", Precision::Int8}},
             "The engine's precision; by default fp32");
  command
      .add_option("-c,--calib", options.calib, "The cache for INT8, by default cal.bin; in ONNX it gives Q/DQ nodes")
      ->type_name("FILE");
  command.add_option("-u,--useDLACore", options.dla_core, "Build for this DLA core, with fallback to the GPU");
  command.add_option("-m,--maxBatch", options.max_batch, "Serve every batch up to this; by default 16")
      ->check(CLI::Range(1, 1'000'000'000).description(""));
  command.add_option("-p", flags.profiles, "The range of a dynamic input; once for each")
      ->type_name("NAME,MIN,OPT,MAX")
      ->allow_extra_args(false);
  command.add_option("-k", "No effect: tandem decrypts nothing")->type_name("KEY")->check([](const std::string& key) {
    // As in `-k $UNSET -d 3,224,224`.
    return key.size() == 2 && key[0] == '-' ? "its value is missing" : "";
  });
  command.add_option("-b", "No effect: the cache has the scales")->type_name("BATCH");
  command.add_option("-w", "No effect: an engine plans its own memory")->type_name("BYTES");
  command.add_flag("-s", "No effect: a layer never leaves its precision for speed");
  // Scripts override a flag by repeating it.
  for (const char* flag : {"-b", "-c", "-d", "-e", "-i", "-k", "-m", "-t", "-u", "-w"})
    command.get_option(flag)->take_last();
}

void add_other_flags(CLI::App& command, ConvertFlags& flags) {
  ConvertOptions& options = flags.options;
  command.add_option("--saveOnnx", options.save_onnx, "Write the model as ONNX, with its constants folded")
      ->type_name("FILE");
  command.add_option("--opset", options.opset, "The opset to write; by default the model's own");
  add_shapes_flag(command, "--shapes", options.shapes, "Shapes for dynamic inputs, as in input:1x3x224x224");
  command.add_flag_callback(
      "--fp16", [&] { options.precision = std::max(options.precision, Precision::Fp16); }, "As -t fp16");
  command.add_flag_callback("--int8", [&] { options.precision = Precision::Int8; }, "As -t int8");
  command.add_flag("--allowGPUFallback", "Always so");
  add_target_flags(command, options.target);
  command.add_flag("--json", flags.json, "Print one JSON object instead of text");
  command.add_flag("--verbose", flags.verbose, "List every layer");
}

ModelFile model_of(ConvertFlags flags, const ConvertOptions& options) {
  if (!options.profiles.empty()) flags.input.dimensions.clear();
  ModelFile model = flags.model.required_file();
  model.outputs.insert(model.outputs.end(), flags.outputs.begin(), flags.outputs.end());
  if (flags.input.order != InputOrder::Nchw) {
    for (ModelInput& input : model.inputs) input.order = flags.input.order;
  }
  if (!flags.input.dimensions.empty() || (model.inputs.empty() && flags.input.order != InputOrder::Nchw)) {
    ModelInput input = flags.input;
    if (!model.inputs.empty() && model.inputs.front().order == InputOrder::Nhwc) input.order = InputOrder::Nhwc;
    model.inputs.push_back(std::move(input));
  }
  return model;
}

ConvertOptions options_of(const ConvertFlags& flags) {
  ConvertOptions options = flags.options;
  if (options.save_onnx.empty() && options.save_engine.empty()) options.save_engine = kDefaultEngine;
  if (options.dla_core == -1) options.dla_core.reset();
  const bool needs_cache = options.precision == Precision::Int8 && options.save_onnx.empty();
  if (needs_cache && options.calib.empty() && std::filesystem::exists(kDefaultCache)) options.calib = kDefaultCache;
  if (options.save_engine.empty()) return options;
  for (const std::string& text : flags.profiles)
    options.profiles.push_back(concerning("-p", [&] { return parse_profile(text); }));
  return options;
}

std::optional<std::string> note_on_idle_flags(const CLI::App& command, const ConvertOptions& options) {
  std::vector<std::string> idle{"-k", "-b", "-w", "-s"};
  if (options.save_engine.empty()) idle.insert(idle.end(), {"-t", "-u", "-m", "-p", "--fp16", "--int8"});
  if (!options.profiles.empty()) idle.insert(idle.end(), {"-d", "-m"});
  if (options.save_onnx.empty()) idle.emplace_back("--opset");
  std::erase_if(idle, [&](const std::string& flag) { return command.count(flag) == 0; });
  if (idle.empty()) return std::nullopt;
  return fmt::format("Ignored, with no effect on {}: {}.", options.save_engine.empty() ? "an ONNX file" : "the engine",
                     fmt::join(idle, ", "));
}

ExitStatus run_convert(const CLI::App& command, const ConvertFlags& flags) {
  const ConvertOptions options = options_of(flags);
  ConvertResult result = while_showing("Converting", [&] { return convert(model_of(flags, options), options); });
  if (const auto note = note_on_idle_flags(command, options)) result.notes.insert(result.notes.begin(), *note);
  fmt::print("{}",
             flags.json ? report::convert_json(result) : report::convert_text(result, flags.verbose, terminal_ink()));
  return ExitStatus::Done;
}

}  // namespace

Command add_convert(CLI::App& program) {
  const auto flags = std::make_shared<ConvertFlags>();
  CLI::App& command = *program.add_subcommand(
      "convert", "Turn a model of any format into ONNX, or with tao-converter's flags into an engine");
  add_other_flags(command, *flags);
  add_tao_flags(command, *flags);
  flags->model.add_with_argument(command);
  return {&command, [&command, flags] { return run_convert(command, *flags); }};
}

}  // namespace tandem::cli
