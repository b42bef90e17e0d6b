#include "report/check_json.h"
#include "report/fix_views.h"
#include "report/next_step.h"

namespace tandem::report {
namespace {

Json json_of(const AppliedRewrite& rewrite) {
  return {{"id", rewrite.id},
          {"description", rewrite.description},
          {"exact", rewrite.error_bound == 0},
          {"error_bound", rewrite.error_bound},
          {"added_macs", rewrite.added_macs},
          {"nodes", rewrite.nodes}};
}

Json json_of(const IoChange::Form& form) { return {{"type", form.type}, {"shape", or_null(form.shape)}}; }

Json json_of(const IoChange& change) {
  return {{"name", change.name},
          {"role", change.is_input ? "input" : "output"},
          {"before", json_of(change.before)},
          {"after", json_of(change.after)},
          {"transposed", change.is_transposed}};
}

}  // namespace

std::string fix_json(const FixResult& result) {
  const Verification& proof = result.verification;
  return serialized({{"schema", 1},
                     {"model", result.before.model.path.string()},
                     {"output", result.options.output.string()},
                     {"parts", list_of(result.parts, json_of)},
                     {"cache", or_null(result.options.save_calib.string())},
                     {"rewrites", list_of(result.rewrites, json_of)},
                     {"added_macs", added_macs(result)},
                     {"io_changes", list_of(result.io_changes, json_of)},
                     {"max_error", proof.max_error},
                     {"verification",
                      {{"max_abs_error", proof.max_abs_error},
                       {"tolerance", proof.tolerance},
                       {"inputs", result.options.data.is_given() ? "data" : "seeded"},
                       {"runs", proof.runs},
                       {"tensors", proof.tensors},
                       {"opaque_nodes", proof.opaque_nodes}}},
                     {"notes", result.notes},
                     {"trtexec", engine_command(result.after)},
                     {"trtexec_standalone", or_null(standalone_command(result.after))},
                     {"before", check_object(result.before)},
                     {"after", check_object(result.after)}});
}

}  // namespace tandem::report
