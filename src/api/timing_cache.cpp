#include "api/timing_cache.h"

#include "api/output_files.h"
#include "logs/json_input.h"
#include "system/files.h"

namespace tandem {
namespace {

constexpr std::string_view kFormat = "tandem timing cache";
constexpr int kVersion = 1;
constexpr size_t kMostBytes = 64 << 20;

/// Empty if the file is anything else.
std::optional<KernelChoices> read_choices(const std::filesystem::path& path) {
  try {
    const nlohmann::json file = logs::parse_json(read_whole_file(path, kMostBytes), "");
    if (file.at("format") != kFormat || file.at("version") != kVersion) return std::nullopt;
    return file.at("kernels").get<KernelChoices>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

TimingCache::TimingCache(std::filesystem::path path, std::vector<std::string>& notes) : path_(std::move(path)) {
  std::error_code error;
  if (!std::filesystem::exists(path_, error) || std::filesystem::file_size(path_, error) == 0) return;
  if (std::optional<KernelChoices> found = read_choices(path_)) {
    choices_ = std::move(*found);
    is_saved_ = true;
    return;
  }
  notes.push_back(
      fmt::format("{} is no timing cache that this tandem can read, so it is neither used nor replaced. Name another "
                  "file to get one.",
                  std::exchange(path_, {}).string()));
}

void TimingCache::add(const KernelChoices& choices) {
  for (const auto& [problem, kernel] : choices) {
    if (std::exchange(choices_[problem], kernel) != kernel) is_saved_ = false;
  }
  if (path_.empty() || is_saved_) return;
  const nlohmann::json file{{"format", kFormat}, {"version", kVersion}, {"kernels", choices_}};
  save_text(path_, file.dump(2) + '\n');
  is_saved_ = true;
}

}  // namespace tandem
