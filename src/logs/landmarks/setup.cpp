// How a build was asked for, and what it ran on.

#include <ranges>

#include "dla/version.h"
#include "graph/strings.h"
#include "logs/landmarks/landmark.h"
#include "logs/reading/ascii.h"

namespace tandem::logs {
namespace {

/// "8.5.2.2", or packed into one number: 8502 up to version 9, and 100300 from 10.
std::optional<dla::Version> version_in(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(": v"), text.size()));
  text = text.substr(0, text.find_first_not_of("0123456789."));
  text = text.substr(0, text.find_last_not_of('.') + 1);
  if (text.starts_with('0')) return {};
  if (contains(text, ".")) return dla::parse_version(text);
  const int packed = leading_number<int>(text).value_or(0);
  if (text.size() == 4) return dla::Version{packed / 1000, packed / 100 % 10, packed % 100};
  if (text.size() == 6) return dla::Version{packed / 10000, packed / 100 % 100, packed % 100};
  return {};
}

void set_version(LoggedSetup& setup, std::string_view text) {
  const std::optional<dla::Version> version = version_in(text);
  if (!version) return;
  setup.trt_version = to_string(version->series());
  setup.trt_release = to_string(*version);
}

/// What follows the flag in a command line, up to the next space.
std::string_view value_of(std::string_view command, std::string_view flag) {
  const size_t at = command.find(flag);
  if (at == kNone) return {};
  command.remove_prefix(at + flag.size());
  return command.substr(0, command.find(' '));
}

void set_command(LoggedSetup& setup, std::string_view command) {
  setup.command = excerpt(command);
  if (setup.model.empty()) setup.model = excerpt(value_of(command, " --onnx="));
  if (leading_number<int>(value_of(command, " --useDLACore=")) >= 0) setup.asks_for_dla = true;
  if (setup.precision) return;
  if (contains(command, " --fp16") || contains(command, " -t fp16")) setup.precision = Precision::Fp16;
  if (contains(command, " --int8") || contains(command, " --best") || contains(command, " -t int8"))
    setup.precision = Precision::Int8;
}

/// `&&&& RUNNING TensorRT.trtexec [TensorRT v8502] # trtexec --onnx=model.onnx`. TensorRT 7 has no version there.
void read_banner(Transcript& transcript, const Sight& sight) {
  LoggedSetup& setup = transcript.setup;
  const std::string_view rest = sight["rest"];
  const size_t hash = rest.find("# ");
  const std::string_view head = rest.substr(0, hash);
  setup.tool = lowered(excerpt(head.substr(0, head.find(' '))));
  set_version(setup, value_of(lowered(head), "[tensorrt "));
  if (hash == kNone) return;
  if (!contains(head, "[")) setup.trt_by_dialect = "7.1";
  set_command(setup, rest.substr(hash + 2));
}

void read_typed_command(Transcript& transcript, const Sight& sight) {
  if (transcript.stage >= Stage::Launch || contains(sight.message.text, "&&&& ")) return;
  transcript.setup.tool = contains(sight.message.text, "trtexec ") ? "trtexec" : "tao-converter";
  set_command(transcript.setup, sight.message.text);
}

void read_precision(Transcript& transcript, const Sight& sight) {
  const std::string_view types = sight["types"];
  const Precision wide = contains(types, "FP16") ? Precision::Fp16 : Precision::Fp32;
  if (contains(types, "INT8") || contains(types, "FP"))
    transcript.setup.precision = contains(types, "INT8") ? Precision::Int8 : wide;
}

/// "1x3x224x224".
std::optional<Shape> shape_in(std::string_view text) {
  Shape shape;
  for (const auto word : text | std::views::split('x')) {
    const std::optional<int64_t> size = leading_number<int64_t>({word.begin(), word.end()});
    if (size <= 0) return {};
    shape.push_back(size.value_or(0));
  }
  return shape.empty() ? std::nullopt : std::optional(shape);
}

/// The sizes are one shape, or `min+opt+max`. A range stays open, as it does for the builder.
void read_shape(Transcript& transcript, const Sight& sight) {
  constexpr size_t kMostInputs = 100;
  const std::string_view sizes = trimmed(sight["sizes"]);
  const std::optional<Shape> least = shape_in(sizes.substr(0, sizes.find('+')));
  const std::optional<Shape> most = shape_in(sizes.substr(sizes.rfind('+') + 1));
  InputShapes& shapes = transcript.setup.shapes;
  if (least && least == most && shapes.size() < kMostInputs) shapes.emplace(excerpt(sight["input"]), *least);
}

bool is_from_trtexec(const Sight& sight) { return sight.message.voice == Voice::Sample; }

Landmark option(std::vector<std::string_view> wordings, void (*read)(Transcript&, const Sight&)) {
  return {.wordings = std::move(wordings), .role = Role::Hint, .read = read, .holds = is_from_trtexec};
}

}  // namespace

std::vector<Landmark> setup_landmarks() {
  return {
      {.wordings = {"&&&& RUNNING TensorRT.{rest}", "&&&& PASSED TensorRT.{rest}", "&&&& FAILED TensorRT.{rest}"},
       .read = read_banner},
      {.wordings = {"trtexec {}--", "trtexec \\$", "tao-converter ", "tlt-converter ", "tao converter "},
       .stage = Stage::Preamble,
       .role = Role::Hint,
       .read = read_typed_command,
       .holds =
           [](const Sight& sight) { return !sight.message.is_tagged() && !sight.message.text.starts_with("&&&&"); }},
      {.wordings = {"^TensorRT version{version}", "starting export with TensorRT {version}", "^TensorRT: {version}",
                    "Loaded Module: tensorrt {}Version: {version}"},
       .stage = Stage::Preamble,
       .role = Role::Hint,
       .read =
           [](Transcript& transcript, const Sight& sight) {
             if (transcript.setup.trt_version.empty()) set_version(transcript.setup, sight["version"]);
           },
       .holds = [](const Sight& sight) { return version_in(sight["version"]).has_value(); }},
      // In a logger's line, and not in a report's form, that is a sure sign.
      {.wordings = {"^TensorRT version{version}"},
       .holds = [](const Sight& sight) { return sight.message.is_tagged() && version_in(sight["version"]); }},
      {.wordings = {"^Input filename: {path}"},
       .stage = Stage::Parse,
       .role = Role::Hint,
       .count = Count::Once,
       .read = [](Transcript& transcript, const Sight& sight) { transcript.setup.model = excerpt(sight["path"]); }},
      {.wordings = {"enabling DLA on core", "DLA does not support FP32 precision type"},
       .read = [](Transcript& transcript, const Sight&) { transcript.setup.asks_for_dla = true; }},
      {.wordings = {"Reading Calibration Cache for calibrator", "Starting Calibration", "Missing scale and zero-point"},
       .role = Role::Hint,
       .read = [](Transcript& transcript, const Sight&) { transcript.setup.precision = Precision::Int8; }},
      option({"^Model: {path}"},
             [](Transcript& transcript, const Sight& sight) { transcript.setup.model = excerpt(sight["path"]); }),
      option({"^Precision: {types}"}, read_precision),
      option({"^DLACore:{core}"},
             [](Transcript& transcript, const Sight& sight) {
               transcript.setup.asks_for_dla = leading_number<int>(trimmed(sight["core"])) >= 0;
             }),
      option({"^Selected Device: {name}"},
             [](Transcript& transcript, const Sight& sight) { transcript.setup.device = excerpt(sight["name"]); }),
      option({"^SMs: {count}"},
             [](Transcript& transcript, const Sight& sight) {
               transcript.setup.multiprocessors = leading_number<int>(sight["count"]).value_or(0);
             }),
      option({"^Input build shape: {input}={sizes}", "^Input build shape (profile 0): {input}={sizes}",
              "required for input: {input}, but no shapes were provided. Automatically overriding shape to: {sizes}"},
             read_shape),
  };
}

}  // namespace tandem::logs
