#include "api/output_files.h"

#include "graph/errors.h"
#include "system/files.h"

namespace tandem {

namespace fs = std::filesystem;

void check_output_paths(const std::vector<fs::path>& outputs, std::vector<fs::path> inputs) {
  std::error_code error;
  for (const fs::path& output : outputs) {
    if (output.empty() || fs::is_other(output, error)) continue;
    const fs::path target = fs::weakly_canonical(fs::absolute(output), error);
    if (fs::is_directory(target, error) || !fs::is_directory(target.parent_path(), error)) {
      invalid("{}: cannot write the file: it is a folder, or its folder does not exist. Check the path.",
              output.string());
    }
    for (const fs::path& taken : inputs) {
      if (!taken.empty() && fs::weakly_canonical(fs::absolute(taken), error) == target) {
        invalid("{}: this command also reads or writes that file, which would be lost. Choose another name.",
                output.string());
      }
    }
    inputs.push_back(output);
  }
}

void protect_data_files(const std::vector<fs::path>& outputs, const Graph& model) {
  check_output_paths(outputs, std::vector<fs::path>(model.data_files.begin(), model.data_files.end()));
}

void save_text(const fs::path& path, std::string_view text) {
  concerning(path.string(), [&] { write_file(path, {as_bytes(text)}); });
}

}  // namespace tandem
