#include "logs/board/trtexec.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <ranges>

#include "graph/errors.h"
#include "graph/strings.h"
#include "logs/reader.h"
#include "logs/reading/ascii.h"
#include "system/process.h"
#include "tandem/shell.h"

namespace tandem::logs {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::string_view kJetPackTrtexec = "/usr/src/tensorrt/bin/trtexec";
constexpr std::string_view kBoardMark = "tandem-board: ";
constexpr int kSshFailed = 255;
constexpr int kNotFound = 127;

/// What runs on the board. All that varies comes as arguments: trtexec, the model, the cache, then a size and a name
/// for each file on standard input, `--`, and trtexec's flags. It is one line with no `!`, for any login shell.
constexpr std::string_view kScript =
    R"(exec 2>&1; t=$1; m=$2; c=$3; shift 3; )"
    R"([ -n "$t" ] || t=$(command -v /usr/src/tensorrt/bin/trtexec) || t=trtexec; )"
    R"(command -v "$t" >/dev/null || exit 127; )"
    R"(d=$(mktemp -d) || exit; clean() { rm -rf "$d"; }; trap clean EXIT; trap exit HUP INT TERM PIPE; )"
    R"(until [ "$1" = -- ]; do f=$d/$2; mkdir -p "${f%/*}" && head -c "$1" >"$f" || exit; shift 2; done; shift; )"
    R"(n=$(cat /proc/device-tree/model 2>/dev/null | tr -cd "[:print:]"); echo "tandem-board: $n"; )"
    R"("$t" "--onnx=$d/$m" ${c:+"--calib=$d/$c"} "$@" </dev/null)";

struct Call {
  Words words;
  std::vector<fs::path> input;
};

/// The prediction would know nothing of these.
void refuse_own_flags(const Words& flags) {
  static const std::map<std::string_view, std::string_view> ours{{"--onnx", "MODEL"},
                                                                 {"--loadEngine", "MODEL"},
                                                                 {"--shapes", "--shapes"},
                                                                 {"--int8", "--precision int8"},
                                                                 {"--best", "--precision int8"},
                                                                 {"--calib", "--calib"},
                                                                 {"--useDLACore", "--useDLACore"}};
  for (const std::string_view flag : flags) {
    if (const auto found = ours.find(flag.substr(0, flag.find('='))); found != ours.end())
      invalid("trtexec's {} would not reach the prediction. Give tandem's {} before the --.", found->first,
              found->second);
  }
}

/// TensorRT 10 lists the layers only with --verbose.
Words flags_of(const BoardOptions& options) {
  const CheckOptions& check = options.check;
  Words flags;
  if (!check.shapes.empty()) flags.push_back("--shapes=" + shapes_list(check.shapes));
  if (check.precision == Precision::Int8) flags.emplace_back("--int8");
  if (check.precision != Precision::Fp32) flags.emplace_back("--fp16");
  flags.insert(flags.end(), {fmt::format("--useDLACore={}", options.dla_core), "--allowGPUFallback", "--verbose"});
  flags.insert(flags.end(), options.trtexec_flags.begin(), options.trtexec_flags.end());
  return flags;
}

std::string command_line(const Words& words) {
  return fmt::to_string(fmt::join(words | std::views::transform(shell_word), " "));
}

/// JetPack does not put its trtexec on the PATH.
std::string local_trtexec(const BoardOptions& options) {
  if (!options.trtexec.empty()) return options.trtexec;
  std::error_code error;
  return std::string(fs::exists(kJetPackTrtexec, error) ? kJetPackTrtexec : "trtexec");
}

Call local_call(const fs::path& model, const BoardOptions& options) {
  Words words{local_trtexec(options), "--onnx=" + model.string()};
  if (!options.check.calib.empty()) words.push_back("--calib=" + options.check.calib.string());
  std::ranges::move(flags_of(options), std::back_inserter(words));
  return {words};
}

Call remote_call(const fs::path& model, const std::set<std::string>& data_files, const BoardOptions& options) {
  if (options.ssh.starts_with('-'))
    invalid("ssh would take {:?} for an option. Give a host, as in user@jetson.", options.ssh);
  const fs::path folder = "model";
  const std::string cache = options.check.calib.empty() ? "" : "calibration.cache";
  Words words{"sh", "-c", std::string(kScript), "sh", options.trtexec, folder / model.filename(), cache};
  Call call;
  const auto upload = [&](const fs::path& path, const fs::path& name) {
    words.insert(words.end(), {fmt::to_string(fs::file_size(path)), name});
    call.input.push_back(path);
  };
  upload(model, folder / model.filename());
  for (const std::string& path : data_files) {
    const fs::path name =
        fs::absolute(path).lexically_normal().lexically_relative(fs::absolute(model).lexically_normal().parent_path());
    if (name.empty() || *name.begin() == "..")
      invalid("{} is outside the model's folder. Keep the data beside the model.", path);
    upload(path, folder / name);
  }
  if (!cache.empty()) upload(options.check.calib, cache);
  words.emplace_back("--");
  std::ranges::move(flags_of(options), std::back_inserter(words));
  call.words = {"ssh", options.ssh, command_line(words)};
  return call;
}

std::string local_board_name() {
  std::string name;
  std::getline(std::ifstream("/proc/device-tree/model"), name, '\0');
  return name;
}

std::string remote_board_name(std::string_view output) {
  const size_t mark = output.find(kBoardMark);
  if (mark == kNone) return {};
  output.remove_prefix(mark + kBoardMark.size());
  return std::string(trimmed(output.substr(0, output.find('\n'))));
}

std::string words_for(const Ending& ending) {
  return ending.signal == 0 ? fmt::format("status {}", ending.status) : fmt::format("signal {}", ending.signal);
}

std::string trouble_with(const Ending& ending, std::string_view output, const BoardOptions& options) {
  constexpr size_t kMostQuoted = 400;
  if (const size_t mark = output.find(kBoardMark); mark != kNone)
    output.remove_prefix(std::min(output.find('\n', mark), output.size()));
  output = trimmed(output);
  const std::string said =
      output.empty()
          ? ""
          : fmt::format(" It said: {:?}", output.substr(output.size() - std::min(output.size(), kMostQuoted)));
  if (!options.ssh.empty() && ending.status == kSshFailed)
    return fmt::format("ssh to {} failed. See that `ssh {} true` works.{}", options.ssh, shell_word(options.ssh), said);
  if (!options.ssh.empty() && ending.status == kNotFound && output.empty())
    return fmt::format("{} has no {}. Give its path there with --trtexec.", options.ssh,
                       options.trtexec.empty() ? "trtexec" : options.trtexec);
  return fmt::format("trtexec printed no TensorRT log, and ended with {}. Check --trtexec.{}", words_for(ending), said);
}

/// It writes as the lines come, so that the log can be followed. An old file stays until there is something new.
class LogFile {
 public:
  explicit LogFile(fs::path path) : path_(std::move(path)) {}

  void write(std::string_view bytes) {
    if (path_.empty() || has_failed()) return;
    if (!file_.is_open()) file_.open(path_, std::ios::binary);
    file_ << bytes << std::flush;
  }
  bool has_failed() const { return file_.fail(); }

 private:
  fs::path path_;
  std::ofstream file_;
};

Ending run(const Call& call, bool is_local, const std::function<void(std::string_view)>& take) {
  try {
    return run_process(call.words, call.input, take);
  } catch (const InvalidInput& error) {
    invalid("{} {}", error.what(),
            is_local ? "Name trtexec with --trtexec, or a board with --ssh." : "Install OpenSSH's client.");
  }
}

}  // namespace

BoardResult run_trtexec(const fs::path& model, const std::set<std::string>& data_files, const BoardOptions& options) {
  constexpr size_t kStartKept = 1 << 16;
  refuse_own_flags(options.trtexec_flags);
  const bool is_local = options.ssh.empty();
  const Call call = is_local ? local_call(model, options) : remote_call(model, data_files, options);
  if (options.announce) {
    options.announce(fmt::format("Running {} on {}. A build can take minutes.",
                                 command_line(local_call(model, options).words),
                                 is_local ? "this machine" : options.ssh));
  }

  LogReader reader;
  LogFile log(options.log);
  std::string start;
  const Ending ending = run(call, is_local, [&](std::string_view bytes) {
    reader.feed(bytes);
    log.write(bytes);
    if (start.size() < kStartKept) start += bytes;
  });
  // A shell would say this.
  if (ending.signal != 0) reader.feed(fmt::format("\n{}\n", strsignal(ending.signal)));

  const bool is_cut_off = !is_local && ending.status == kSshFailed;
  const bool has_failed = !is_cut_off && (ending.status != 0 || ending.signal != 0);
  ExplainResult read = reader.finish(has_failed);
  if (read.builds.empty()) invalid("{}", trouble_with(ending, start, options));
  LoggedBuild build = std::move(read.builds.back());
  build.setup.asks_for_dla = true;
  if (is_cut_off && build.outcome == Outcome::Unknown)
    build.notes.emplace_back("The connection ended before trtexec did.");
  if (has_failed && build.outcome == Outcome::Passed)
    build.notes.push_back(fmt::format("trtexec passed, and then ended with {}.", words_for(ending)));
  if (log.has_failed()) build.notes.push_back(fmt::format("{} could not be written whole.", options.log.string()));
  return {is_local ? local_board_name() : remote_board_name(start), std::move(build)};
}

}  // namespace tandem::logs
