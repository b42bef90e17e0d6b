#include "tandem/fix.h"

#include <algorithm>
#include <cmath>

#include "api/check_graph.h"
#include "api/data.h"
#include "api/fix_cures.h"
#include "api/fix_summary.h"
#include "api/output_files.h"
#include "backends/cpu/cpu_backend.h"
#include "dla/rewrites/families.h"
#include "engine/equivalence.h"
#include "formats/model.h"
#include "formats/onnx/onnx.h"
#include "graph/inference.h"
#include "passes/passes.h"
#include "quant/carrying.h"
#include "quant/qdq.h"
#include "system/drafts.h"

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

/// A batch of 1 for each input whose batch is open, and what the data says of the rest. Throws if more is open.
InputShapes assumed_shapes(const Graph& graph, const FixOptions& options) {
  InputShapes shapes = open_shapes(graph, options.data);
  for (const std::string& name : graph.inputs) {
    const Value& input = graph.value(name);
    if (input.type == DataType::Unknown)
      refuse("the input '{}' is no tensor of numbers, so the model cannot be verified.", name);
    if (input.has_static_shape()) continue;
    if (!shapes.contains(name) || !is_static(shapes[name]) || options.keep_io) {
      invalid("the input '{}' {}, and the DLA needs static shapes. Give the one that you will run with --shapes.", name,
              input.shape ? "is " + to_string(*input.shape) : "has no shape");
    }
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
  return {found.relative, found.absolute, tolerance, samples.runs, found.tensors, found.opaque_nodes};
}

/// What the files will hold.
struct Products {
  dla::Fitted fitted;
  std::string cache;
};

/// Carries the scales over, and cures what the data shows.
void attend_to_accuracy(const Graph& original, const Samples& samples, const dla::Target& target, dla::Fitted& fitted,
                        FixResult& result) {
  const FixOptions& options = result.options;
  quant::carry_scales(original, fitted.parts[fitted.body]);
  if (quant::is_quantized(original)) {
    result.notes.emplace_back(
        "The DLA takes no Q/DQ nodes. --saveCalib takes them out, and keeps their scales in a cache.");
    return;
  }
  const bool wants_scales = options.build.precision == Precision::Int8 || !options.save_calib.empty();
  if (!options.data.is_given()) {
    if (options.save_calib.empty()) return;
    if (original.scales.empty())
      invalid("--saveCalib needs scales. Give a cache with --calib, or real inputs with --images or --data.");
    fit_scales(fitted, target, nullptr, result.notes);
    return;
  }
  const Experiment experiment{
      samples_for_part(original, {fitted.parts, fitted.transposed}, fitted.body, samples, *cpu::make_backend()),
      options.progress};
  cure_half_range(fitted, experiment, result.notes);
  if (wants_scales) fit_scales(fitted, target, &experiment, result.notes);
}

/// Everything but the writing.
FixResult rewrite(const Graph& file, const ModelFile& model, const FixOptions& options, const dla::Target& target,
                  const std::optional<CacheFile>& cache, Products& products) {
  Graph declared = file;
  bind_shapes(declared, options.build.shapes);
  const Graph given = with_shapes(declared, {});
  const InputShapes assumed = assumed_shapes(given, options);
  bind_shapes(declared, assumed);
  Graph original = assumed.empty() ? given : with_shapes(declared, {});
  const Samples samples = samples_for(original, options.data);

  FixResult result{.options = options, .before = check_graph(given, model, options.build, target, cache)};
  for (const auto& [name, shape] : assumed)
    result.notes.push_back(
        fmt::format("The input '{}' was open and is now {}. --shapes sets another.", name, to_string(shape)));
  if (quant::is_quantized(original) && !options.save_calib.empty()) {
    take_out_quantization(original, result.notes);
    result.notes.emplace_back(
        "The Q/DQ nodes are gone and their scales are in the cache. What was verified is the model without them.");
  }
  if (cache) adopt_scales(original, *cache);
  // Whatever was read, what is written goes through the ONNX parser.
  original.parser = Parser::Onnx;

  dla::Fitted& fitted = products.fitted;
  fitted = dla::fit(original, {target, options.build.precision, options.keep_io, options.nchw_io, options.split_head,
                               options.approximate, fits_opset});
  attend_to_accuracy(original, samples, target, fitted, result);
  products.cache = quant::format_cache(cache_header_for(target), fitted.parts[fitted.body]);
  for (Graph& part : fitted.parts) part = with_shapes(reimported(part), {});
  const auto is_dynamic = [&](const std::string& name) { return !file.value(name).has_static_shape(); };
  if (std::ranges::any_of(file.inputs, is_dynamic)) fitted.edits.push_back({dla::kBindShapes});

  const std::optional<CacheFile> new_cache =
      options.save_calib.empty() ? cache : CacheFile{options.save_calib, quant::parse_cache(products.cache)};
  result.after = check_graph(fitted.parts[fitted.body], options.output,
                             {{}, options.build.target, options.build.precision, new_cache ? new_cache->path : ""},
                             target, new_cache);
  result.rewrites = applied_rewrites(fitted.edits);
  result.parts = paths_of(fitted, options.output);
  result.verification = verify(original, fitted, samples, result);
  for (Graph& part : fitted.parts) {
    restore_declared_outputs(part, declared);
    unfold_quantized_weights(part);
  }
  result.io_changes = io_changes(file, fitted);
  std::ranges::move(notes_on(result, fitted, target), std::back_inserter(result.notes));
  return result;
}

}  // namespace

FixResult fix(const ModelFile& model, const FixOptions& options) {
  check_options(options);
  const dla::Target target = dla::resolve_target(options.build.target);
  const std::vector<fs::path> inputs = files_of(options.data, {model.path, options.build.calib});
  check_output_paths({options.output, options.save_calib}, inputs);

  const std::optional<CacheFile> cache = read_cache(options.build.calib);
  const Graph file = read_model(model, {}, {.sizes = options.build.shapes});
  Products products;
  FixResult result =
      concerning(model.path.string(), [&] { return rewrite(file, model, options, target, cache, products); });
  std::vector<fs::path> outputs = result.parts;
  outputs.push_back(options.save_calib);
  check_output_paths(outputs, inputs);
  protect_data_files(outputs, file);
  Drafts drafts;
  for (size_t index = 0; index < result.parts.size(); ++index) {
    Graph& part = products.fitted.parts[index];
    part.data_files = file.data_files;
    concerning(result.parts[index].string(), [&] { draft_onnx(part, result.parts[index], drafts); });
  }
  if (!options.save_calib.empty())
    concerning(options.save_calib.string(), [&] { drafts.add(options.save_calib, {as_bytes(products.cache)}); });
  drafts.publish();
  return result;
}

}  // namespace tandem
