#include <fmt/format.h>

#include "api/backend_choice.h"
#include "cli/command.h"
#include "cli/named_values.h"
#include "report/words.h"
#include "tandem/error.h"

namespace tandem::cli {

CLI::Validator between(double least, double most) {
  const auto check = [=](const std::string& text) {
    double value = 0;
    const bool fits = CLI::detail::lexical_cast(text, value) && value >= least && value <= most;
    return fits ? std::string() : fmt::format("'{}' is not a number from {} to {}", text, least, most);
  };
  return {check, ""};
}

void add_backend_flags(CLI::App& command, BackendChoice& backend, int& cpu_threads) {
  add_choice(command, "--backend", backend, {{"cpu", BackendChoice::Cpu}, {"cuda", BackendChoice::Cuda}},
             "What plays the GPU; by default CUDA where there is a device");
  command.add_option("--cpuThreads", cpu_threads, "By default one for each processor")
      ->check(between(1, kMostCpuThreads));
}

void add_target_flags(CLI::App& command, TargetOptions& target) {
  command.add_option("--board", target.board,
                     "agx-orin (the default), orin-nx, agx-xavier, xavier-nx, orin-nano, nano, ...");
  command.add_option("--jetpack", target.jetpack,
                     "The JetPack release, as in 6.2; by default the board's last up to 6.2");
  command.add_option("--trt", target.trt, "The TensorRT version, as in 8.0, instead of --jetpack");
}

CLI::Option* add_precision_flag(CLI::App& command, const std::function<void(Precision)>& set) {
  const auto take = [set](const std::string& word) { set(word == "int8" ? Precision::Int8 : Precision::Fp16); };
  return command.add_option_function<std::string>("--precision", take, "The precision of the build")
      ->transform(CLI::IsMember({"fp16", "int8"}, CLI::ignore_case));
}

void add_prediction_flags(CLI::App& command, CheckOptions& options) {
  add_shapes_flag(command, "--shapes", options.shapes, "Shapes for dynamic inputs, as in input:1x3x224x224");
  add_target_flags(command, options.target);
  add_precision_flag(command, [&](Precision precision) { options.precision = precision; })->default_str("fp16");
  add_cache_flag(command, "--calib", options.calib, options.precision, "A TensorRT calibration cache; it implies INT8");
}

void add_cache_flag(CLI::App& command, const std::string& flag, std::filesystem::path& path, Precision& precision,
                    const std::string& help) {
  const auto take = [&](const std::string& value) {
    path = value;
    if (command.count("--precision") == 0) precision = Precision::Int8;
  };
  command.add_option_function<std::string>(flag, take, help)->type_name("FILE");
}

void add_require_flag(CLI::App& command, bool& requires_dla) {
  command
      .add_option_function<std::string>(
          "--require", [&](const std::string&) { requires_dla = true; },
          "Exit with 1 unless the whole model runs on the DLA")
      ->transform(CLI::IsMember({"dla"}, CLI::ignore_case));
}

ExitStatus status_of(Verdict verdict, bool requires_dla) {
  if (!requires_dla || verdict == Verdict::Dla) return ExitStatus::Done;
  std::fflush(stdout);  // A CI log that joins both streams should end with the failure.
  fmt::print(stderr, "--require dla is not met: the predicted verdict is {}.\n", report::word_for(verdict));
  return ExitStatus::No;
}

CLI::Option* add_list_flag(CLI::App& command, const std::string& flag,
                           const std::function<void(std::string_view)>& parse, const std::string& help) {
  const auto parse_or_reject = [=](const std::string& list) {
    try {
      parse(list);
    } catch (const InvalidInput& error) {
      throw CLI::ValidationError(flag, error.what());
    }
  };
  return command.add_option_function<std::string>(flag, parse_or_reject, help)->join(',');
}

CLI::Option* add_shapes_flag(CLI::App& command, const std::string& flag, InputShapes& shapes, const std::string& help) {
  return add_list_flag(
             command, flag, [&](std::string_view list) { shapes = parse_shapes(list); }, help)
      ->type_name("NAME:SHAPE,...");
}

}  // namespace tandem::cli
