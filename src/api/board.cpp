#include "tandem/board.h"

#include "api/agreement.h"
#include "api/caches.h"
#include "api/output_files.h"
#include "formats/file_kind.h"
#include "formats/model_format.h"
#include "logs/board/record.h"
#include "logs/board/trtexec.h"
#include "logs/commands.h"
#include "logs/logged_target.h"
#include "tandem/shell.h"

namespace tandem {

BoardResult board(const std::filesystem::path& model, const BoardOptions& options) {
  if (format_of(model) != ModelFormat::Onnx) {
    if (std::error_code error; is_regular_file(model, error))
      concerning(model.string(), [&] { reject_failed_download(model); });
    invalid("{}: `tandem board` gives trtexec an ONNX file. Write one first: {}", model.string(),
            conversion_command(model));
  }
  const CheckOptions& check = options.check;
  const ExplainOptions given{model, check.shapes, check.target, check.precision};
  // Whatever can be wrong here should show before the wait.
  logs::target_of({}, check.target);
  check_output_paths({options.record, options.log}, {model, check.calib});
  Referee referee(given, read_cache(check.calib));
  protect_data_files({options.record, options.log}, referee.graph());

  BoardResult result = logs::run_trtexec(model, referee.graph().data_files, options);
  result.record = options.record;
  if (logs::contradicts(result.build, check.target, result.board_name)) {
    referee.forget_target();
    result.build.notes.emplace_back("The board is not what --board, --jetpack or --trt say, so they are passed over.");
  }
  const Graph& graph = referee.judge(result.build, result.board_name);
  logs::add_commands(result.build, given);
  if (!options.record.empty()) save_text(options.record, logs::record_text(result, graph));
  return result;
}

}  // namespace tandem
