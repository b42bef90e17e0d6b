// The names are those in samples/common/sampleOptions.cpp of NVIDIA/TensorRT, from release 7.1 on.

#include "cli/trtexec_flags.h"

#include <fmt/ranges.h>

#include <array>
#include <set>

#include "cli/suggestions.h"
#include "tandem/error.h"

namespace tandem::cli {
namespace {

// clang-format off
constexpr auto kIgnoredSwitches = std::to_array({
    "--asyncFileReader", "--directIO", "--dumpKernelText", "--dumpOptimizationProfile", "--dumpRefit",
    "--errorOnTimingCacheMiss", "--excludeLeanRuntime", "--explicitBatch", "--exposeDMA", "--heuristic",
    "--includeDataTransfers", "--monitorMemory", "--nativeInstanceNorm", "--ni", "--noBuilderCache",
    "--noCompilationCache", "--noCudaGraph", "--noDataTransfers", "--noSpinWait", "--noTF32", "--pi",
    "--pluginInstanceNorm", "--refit", "--separateProfileRun", "--threads", "--useManagedMemory", "--useSpinWait",
    "--vc", "--versionCompatible",
});

constexpr auto kIgnoredOptions = std::to_array({
    "--allocationStrategy", "--avgTiming", "--builderOptimizationLevel", "--hardwareCompatibilityLevel", "--idleTime",
    "--l2LimitForTiling", "--maxAuxStreams", "--maxTactics", "--memPoolSize", "--minTiming", "--nvtxMode",
    "--persistentCacheRatio", "--preview", "--profilingVerbosity", "--sleepTime", "--tacticSources", "--tempdir",
    "--tempfileControls", "--tilingOptimizationLevel", "--useRuntime", "--workspace",
});
// clang-format on

struct Advice {
  std::string_view flags;  ///< Each between spaces.
  std::string_view text;
};

constexpr auto kAdvice = std::to_array<Advice>({
    {" --int4 --fp8 --bf16 ", "it computes in FP32, or with --fp16 and --int8 in those"},
    {" --layerOutputTypes ", "a result has the precision of its layer, which --layerPrecisions sets"},
    {" --plugins --staticPlugins --dynamicPlugins ", "TensorRT's plugins cannot run here"},
});

[[noreturn]] void refuse_flag(std::string_view flag, std::string_view advice) {
  throw InvalidInput(
      fmt::format("tandem exec does not support {}{}{}. Leave it out; `tandem exec --help` lists the flags.", flag,
                  advice.empty() ? "" : ": ", advice));
}

[[noreturn]] void refuse_argument(const std::string& argument, const CLI::App& command) {
  if (!argument.starts_with('-')) {
    throw InvalidInput(fmt::format("'{}' belongs to no flag. A model is given as --onnx=MODEL.", argument));
  }
  const std::string flag = argument.substr(0, argument.find('='));
  const auto* advice = std::ranges::find_if(
      kAdvice, [&](const Advice& entry) { return entry.flags.find(' ' + flag + ' ') != std::string_view::npos; });
  if (advice != kAdvice.end()) refuse_flag(flag, advice->text);
  const std::string suggestion = suggestion_for(flag, command);
  if (suggestion.empty()) refuse_flag(flag, "");
  throw InvalidInput(fmt::format("tandem exec does not support {}.{} See `tandem exec --help`.", flag, suggestion));
}

/// An option that is harmless with some of its values, or a list of them, and refused with the others.
void add_ignored_choice(CLI::App& group, const std::string& flag, const std::set<std::string>& harmless,
                        std::string_view advice) {
  const auto check = [=](const std::string& value) {
    if (!harmless.contains(value)) refuse_flag(flag + '=' + value, advice);
  };
  group.add_option(flag)->delimiter(',')->take_all()->each(check);
}

}  // namespace

IgnoredFlags::IgnoredFlags(CLI::App& command) : command_(&command), hidden_(command.add_option_group("")) {
  for (const char* name : kIgnoredSwitches) hidden_->add_flag(name);
  for (const char* name : kIgnoredOptions) hidden_->add_option(name)->take_all();
  add_ignored_choice(*hidden_, "--device", {"0"}, "CUDA_VISIBLE_DEVICES chooses the GPU");
  add_ignored_choice(*hidden_, "--sparsity", {"disable", "enable"}, "it never changes weights to make them sparse");
  for (const char* name : {"--profile", "--useProfile"})
    add_ignored_choice(*hidden_, name, {"0"}, "an engine has one range of shapes");
  for (const char* name : {"--inputIOFormats", "--outputIOFormats"}) {
    add_ignored_choice(*hidden_, name, {"fp32:chw"}, "inputs and outputs have the model's own types and are row-major");
  }
  command.allow_extras();
}

std::optional<std::string> IgnoredFlags::note() const {
  if (!command_->remaining().empty()) refuse_argument(command_->remaining().front(), *command_);
  std::vector<std::string> given;
  for (const CLI::Option* option : std::as_const(*hidden_).get_options()) {
    if (option->count() > 0) given.push_back(option->get_name());
  }
  if (given.empty()) return std::nullopt;
  return fmt::format("Ignored, with no effect on the result: {}.", fmt::join(given, ", "));
}

}  // namespace tandem::cli
