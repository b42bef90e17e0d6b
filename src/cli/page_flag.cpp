#include "cli/page_flag.h"

#include "api/data.h"
#include "api/output_files.h"

namespace tandem::cli {

namespace fs = std::filesystem;

void PageFlag::add_to(CLI::App& command) {
  const auto check = [](const std::string& name) { return name.empty() ? "name the file to write" : ""; };
  command.add_option("--html", path_, "Also write the report as one page, with the graph")
      ->type_name("FILE")
      ->check(CLI::Validator(check, ""));
}

void PageFlag::check_path(const ModelFile& model, const CheckOptions& options, const DataOptions& data,
                          std::vector<fs::path> outputs) const {
  if (!is_given()) return;
  std::vector<fs::path> taken = files_of(data, std::move(outputs));
  taken.insert(taken.end(), {model.path, model.weights, options.calib});
  taken.insert(taken.end(), options.records.begin(), options.records.end());
  check_output_paths({path_}, taken);

  // Only the model knows its further files. It is read for them if the page would replace a file of another kind.
  std::error_code error;
  const bool is_suspect = fs::is_regular_file(path_, error) && fs::canonical(path_, error).extension() != ".html";
  if (is_suspect && !fs::is_other(model.path, error))
    check_output_paths({path_}, check(model, {options.shapes, options.target}).data_files);
}

void PageFlag::save(std::string_view page, const std::vector<fs::path>& taken) const {
  check_output_paths({path_}, taken);
  save_text(path_, page);
}

}  // namespace tandem::cli
