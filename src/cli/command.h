#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <span>

#include "tandem/check.h"
#include "tandem/data.h"
#include "tandem/exec.h"

namespace tandem::cli {

enum class ExitStatus : uint8_t { Done = 0, No = 1, BadInput = 2 };

/// A subcommand's flags, and what to do once they are parsed.
struct Command {
  CLI::App* flags;
  std::function<ExitStatus()> run;
};

Command add_board(CLI::App& program);
Command add_calibrate(CLI::App& program);
Command add_check(CLI::App& program);
Command add_compare(CLI::App& program);
Command add_completion(CLI::App& program);
Command add_convert(CLI::App& program);
Command add_exec(CLI::App& program);
Command add_explain(CLI::App& program);
Command add_fix(CLI::App& program);
Command add_infer(CLI::App& program);
Command add_rules(CLI::App& program);

/// If the arguments are a completion script's, prints the words that may follow and returns true.
bool answer_shell(const CLI::App& program, std::span<char*> arguments);

CLI::Validator between(double least, double most);

/// A flag that takes one of these words, in any letter case.
template <class T>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, T& target, const std::map<std::string, T>& choices,
                        const std::string& help) {
  const auto take = [&target, choices](const std::string& word) { target = choices.at(word); };
  return command.add_option_function<std::string>(flag, take, help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case));
}

/// --backend and --cpuThreads.
void add_backend_flags(CLI::App& command, BackendChoice& backend, int& cpu_threads);

/// --board, --jetpack and --trt.
void add_target_flags(CLI::App& command, TargetOptions& target);

/// `set` is told the precision.
CLI::Option* add_precision_flag(CLI::App& command, const std::function<void(Precision)>& set);

/// The target's flags, --shapes, --precision and --calib.
void add_prediction_flags(CLI::App& command, CheckOptions& options);

/// A flag that names a cache, and makes INT8 the precision unless --precision is given.
void add_cache_flag(CLI::App& command, const std::string& flag, std::filesystem::path& path, Precision& precision,
                    const std::string& help);

void add_require_flag(CLI::App& command, bool& requires_dla);

/// --data, --images and the flags of preprocessing.
void add_data_flags(CLI::App& command, DataOptions& data);

/// How a command ends that has printed this verdict. It says so if `--require dla` is not met.
ExitStatus status_of(Verdict verdict, bool requires_dla);

/// A flag that takes one of trtexec's lists, and joins the lists if it is given more than once.
CLI::Option* add_list_flag(CLI::App& command, const std::string& flag,
                           const std::function<void(std::string_view)>& parse, const std::string& help);

/// A flag that takes shapes in trtexec's syntax.
CLI::Option* add_shapes_flag(CLI::App& command, const std::string& flag, InputShapes& shapes, const std::string& help);

}  // namespace tandem::cli
