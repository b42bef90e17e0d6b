#include "tandem/fix.h"

#include <algorithm>
#include <cmath>

#include "api/check_graph.h"
#include "api/fix_summary.h"
#include "api/output_files.h"
#include "backends/cpu/cpu_backend.h"
#include "dla/rewrites/families.h"
#include "engine/equivalence.h"
#include "formats/model.h"
#include "formats/onnx/onnx.h"
#include "graph/inference.h"
#include "passes/passes.h"

namespace tandem {
namespace {

namespace fs = std::filesystem;

constexpr double kExactTolerance = 1e-4;
/// A weight that a rewrite makes is rounded to the model's own type.
constexpr double kHalfTolerance = 1e-2;
constexpr double kApproximateTolerance = 5e-2;

void check_options(const FixOptions& options) {
  if (options.output.empty()) invalid("name the file to write with -o.");
  if (options.keep_io && (options.nchw_io || options.split_head)) {
    invalid("--keep-io forbids what {} asks for. Leave out one of them.",
            options.nchw_io ? "--nchw-io" : "--split-head");
  }
  if (options.tolerance && (*options.tolerance < 0 || !std::isfinite(*options.tolerance))) {
    invalid("the tolerance is {}. Give a share of the largest value, such as 1e-3.", *options.tolerance);
  }
}

Graph inferred(Graph graph) {
  infer(graph);
  return graph;
}

/// A batch of 1 for each input whose batch is open. Throws if anything else is.
InputShapes assumed_shapes(const Graph& graph, const FixOptions& options) {
  InputShapes shapes;
  for (const std::string& name : graph.inputs) {
    const Value& input = graph.value(name);
    if (input.type == DataType::Unknown)
      refuse("the input '{}' is no tensor of numbers, so the model cannot be verified.", name);
    if (input.has_static_shape()) continue;
    if (!input.shape || !is_static(std::span(*input.shape).subspan(1)) || options.keep_io) {
      invalid("the input '{}' {}, and the DLA needs static shapes. Give the one that you will run with --shapes.", name,
              input.shape ? "is " + to_string(*input.shape) : "has no shape");
    }
    (shapes[name] = *input.shape)[0] = 1;
  }
  return shapes;
}

/// OUT.pre.onnx, OUT.onnx, OUT.post.onnx, with numbers where there are more.
std::vector<fs::path> paths_of(const dla::Fitted& fitted, const fs::path& body) {
  std::vector<fs::path> paths;
  for (size_t index = 0; index < fitted.parts.size(); ++index) {
    const size_t number = index < fitted.body ? index + 1 : index - fitted.body;
    const std::string suffix =
        fmt::format(".{}{}.onnx", index < fitted.body ? "pre" : "post", number > 1 ? std::to_string(number) : "");
    paths.push_back(index == fitted.body ? body : fs::path(body).replace_extension(suffix));
  }
  return paths;
}

bool approximates(const std::vector<AppliedRewrite>& rewrites) {
  return std::ranges::any_of(rewrites, [](const AppliedRewrite& rewrite) { return rewrite.error_bound > 0; });
}

double default_tolerance(const Graph& graph, const std::vector<AppliedRewrite>& rewrites) {
  if (approximates(rewrites)) return kApproximateTolerance;
  const auto is_half = [](const auto& entry) {
    return is_floating(entry.second.type) && size_of(entry.second.type) == 2;
  };
  return std::ranges::any_of(graph.values, is_half) ? kHalfTolerance : kExactTolerance;
}

Verification verify(const Graph& original, const dla::Fitted& fitted, const Samples& samples, const FixResult& result) {
  const double tolerance = result.options.tolerance.value_or(default_tolerance(original, result.rewrites));
  const Discrepancy found = discrepancy(original, {fitted.parts, fitted.transposed}, samples, *cpu::make_backend());
  if (found.relative > tolerance) {
    refuse(
        "the rewritten model differs at '{}' by {:.2g} of the largest value, and the tolerance is {:g}, so nothing was "
        "written. {}",
        found.tensor, found.relative, tolerance,
        approximates(result.rewrites) ? "Leave out --approximate, or raise --tolerance."
                                      : "If the model magnifies rounding errors on such inputs, give real ones with "
                                        "--data, or raise --tolerance.");
  }
  if (found.finite_values == 0 && found.tensors > 0 && !result.rewrites.empty()) {
    refuse(
        "the model gives only infinities and NaNs on these inputs, so nothing could be verified or was written. Give "
        "real inputs with --data.");
  }
  return {found.relative, found.absolute, tolerance, samples.runs(), found.tensors, found.opaque_nodes};
}

/// Everything but the writing. `fitted` is left as the files will be.
FixResult rewrite(const Graph& file, const fs::path& model, const FixOptions& options, const dla::Target& target,
                  dla::Fitted& fitted) {
  Graph declared = file;
  bind_shapes(declared, options.build.shapes);
  const Graph given = inferred(declared);
  const InputShapes assumed = assumed_shapes(given, options);
  bind_shapes(declared, assumed);
  const Graph original = assumed.empty() ? given : inferred(declared);
  const Samples samples(original, options.data);

  fitted = dla::fit(original, {target, options.build.precision, options.keep_io, options.nchw_io, options.split_head,
                               options.approximate, fits_opset});
  for (Graph& part : fitted.parts) part = inferred(reimported(part));
  const auto is_dynamic = [&](const std::string& name) { return !file.value(name).has_static_shape(); };
  if (std::ranges::any_of(file.inputs, is_dynamic)) fitted.edits.push_back({dla::kBindShapes});

  FixResult result{.options = options,
                   .before = check_graph(given, model, options.build, target),
                   .after = check_graph(fitted.parts[fitted.body], options.output,
                                        {.target = options.build.target, .precision = options.build.precision}, target),
                   .rewrites = applied_rewrites(fitted.edits),
                   .parts = paths_of(fitted, options.output)};
  result.verification = verify(original, fitted, samples, result);
  for (Graph& part : fitted.parts) {
    restore_declared_outputs(part, declared);
    unfold_quantized_weights(part);
  }
  result.io_changes = io_changes(file, fitted);
  result.notes = notes_on(result, fitted, target);
  if (!assumed.empty())
    result.notes.insert(result.notes.begin(), "The batch was open and is now 1. --shapes sets another.");
  return result;
}

}  // namespace

FixResult fix(const fs::path& model, const FixOptions& options) {
  check_options(options);
  const dla::Target target = dla::resolve_target(options.build.target);
  std::vector<fs::path> inputs = options.data;
  inputs.push_back(model);
  check_output_paths({options.output}, inputs);

  const Graph file = read_model(model);
  dla::Fitted fitted;
  FixResult result = concerning(model.string(), [&] { return rewrite(file, model, options, target, fitted); });
  check_output_paths(result.parts, inputs);
  protect_data_files(result.parts, file);
  for (size_t index = 0; index < result.parts.size(); ++index) {
    concerning(result.parts[index].string(), [&] { export_onnx(fitted.parts[index], result.parts[index]); });
  }
  return result;
}

}  // namespace tandem
