#include "tandem/exec.h"

#include <fmt/ranges.h>

#include "api/backend_choice.h"
#include "api/engines.h"
#include "api/exec_graph.h"
#include "api/output_files.h"
#include "api/run_tensors.h"
#include "api/timing_cache.h"
#include "backends/cpu/cpu_backend.h"
#include "backends/cuda/loader.h"
#include "engine/builder.h"
#include "engine/engine_file.h"
#include "engine/timing.h"

namespace tandem {
namespace {

using Notes = std::vector<std::string>;
using Paths = std::vector<std::filesystem::path>;

Paths files_read(const ExecOptions& options) {
  Paths files{options.model.path, options.model.weights, options.load_engine, options.build.calib};
  for (const auto& [name, file] : options.input_files) files.push_back(file);
  return files;
}

Paths files_written(const ExecOptions& options) {
  Paths files{options.save_engine, options.timing_cache};
  files.insert(files.end(), options.reports.begin(), options.reports.end());
  return files;
}

Engine load(const ExecOptions& options, Notes& notes) {
  Engine engine = load_engine(options.load_engine);
  if (asks_for_another_engine(options.build, engine.info)) {
    notes.emplace_back(
        "A loaded engine runs as it was built. Flags for its precision, device and shape ranges need --onnx.");
  }
  return engine;
}

/// Null if there is neither a run to make nor a choice of kernels to keep.
std::unique_ptr<Backend> backend_for(const ExecOptions& options, Notes& notes) {
  if (!options.skip_inference) {
    const int share = std::max(cpu::processor_count() / options.streams, 1);
    return choose_backend(options.backend, options.cpu_threads > 0 ? options.cpu_threads : share, notes);
  }
  if (options.backend == BackendChoice::Cpu || (options.save_engine.empty() && options.timing_cache.empty()))
    return nullptr;
  try {
    return cuda::load_backend();
  } catch (const Refusal&) {
    return nullptr;
  }
}

LayerInfo describe(const Graph& graph, const Node& node, int64_t repeats) {
  LayerInfo layer{.name = node.name, .op = node.op, .device = node.device, .precision = node.precision};
  layer.is_emulated = node.device == Device::Dla || node.precision == Precision::Int8;
  for (const Origin& origin : node.origins) layer.origins.push_back(origin.name);
  if (!layer.origins.empty()) layer.name = fmt::to_string(fmt::join(layer.origins, " + "));
  for (const std::string& name : node.outputs) {
    if (!name.empty()) layer.output_shapes.push_back(repeated(graph.shape(name), repeats));
  }
  return layer;
}

std::vector<TensorInfo> describe(const Graph& graph, const std::vector<std::string>& names, int64_t repeats) {
  std::vector<TensorInfo> tensors;
  tensors.reserve(names.size());
  for (const std::string& name : names) {
    tensors.push_back({name, std::string(to_string(graph.value(name).type)), repeated(graph.shape(name), repeats)});
  }
  return tensors;
}

void run(std::span<Context> streams, const Specialization& model, const InputFiles& files, const ExecOptions& options,
         ExecResult& result) {
  Context& context = streams.front();
  result.arena_bytes = context.arena_bytes();
  for (const Context& stream : streams) fill_inputs(stream.inputs(), result.inputs, files);
  for (const TensorInfo& input : result.inputs) {
    if (!files.contains(input.name) && (options.keep_outputs || !files.empty())) {
      result.notes.push_back(
          fmt::format("The input '{}' has random values; --loadInputs gives it real ones.", input.name));
    }
  }

  result.timing = time_runs(streams, options.timing);
  const std::vector<Tensor> outputs = without_padding(context.outputs(), model.bounded_outputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    result.outputs[i].shape = outputs[i].shape();
    if (options.keep_outputs) result.outputs[i].values = values_of(outputs[i]);
  }
  if (options.profile) {
    // In runs of its own, because timing each layer slows the whole.
    constexpr int64_t kMostProfiledRuns = 100;
    result.profiled_runs = std::min(result.timing.count, kMostProfiledRuns);
    profile_layers(context, result.profiled_runs, result.layers);
  }
}

ExecResult use(Engine engine, const ExecOptions& options, Notes notes) {
  const std::filesystem::path& source = options.model.path.empty() ? options.load_engine : options.model.path;
  ExecResult result{.notes = std::move(notes)};
  result.engine = engine.info;
  result.weight_bytes = weight_bytes(engine.graph);

  const PreparedRun prepared = concerning(source.string(), [&] { return prepare_run(engine, options.run); });
  const Specialization& model = prepared.model;
  for (const Layer& layer : model.layers) result.layers.push_back(describe(model.graph, layer.node, prepared.repeats));
  result.inputs = describe(model.graph, model.graph.inputs, prepared.repeats);
  result.outputs = describe(model.graph, model.graph.outputs, prepared.repeats);
  result.outputs.resize(result.outputs.size() - model.bounded_outputs.size());

  if (!options.save_engine.empty()) save_engine(engine, result.saved_engine = options.save_engine);
  const InputFiles files =
      options.skip_inference ? InputFiles() : checked_input_files(options.input_files, result.inputs);

  TimingCache cache(options.timing_cache, result.notes);
  const std::unique_ptr<Backend> backend = backend_for(options, result.notes);
  if (!backend) return result;
  backend->adopt(engine.kernels);
  backend->adopt(cache.choices());
  std::vector<Context> streams;
  concerning(source.string(), [&] {
    while (std::ssize(streams) < (options.skip_inference ? 1 : options.streams))
      streams.emplace_back(model, working_precision(engine), *backend, prepared.repeats);
  });

  // The engine was saved before, so that one too large for this device is not lost.
  const bool has_new_kernels = record_kernels(engine.kernels, *backend);
  if (!options.save_engine.empty() && has_new_kernels) save_engine(engine, options.save_engine);
  cache.add(backend->choices());
  if (options.skip_inference) return result;

  result.backend = backend->description();
  note_precision(engine.info, backend->abilities(), result.notes);
  for (LayerInfo& layer : result.layers)
    layer.is_emulated &= layer.device == Device::Dla || !backend->abilities().flexible;
  run(streams, model, files, options, result);
  return result;
}

}  // namespace

ExecResult exec_graph(Graph graph, const ExecOptions& options, Notes notes) {
  protect_data_files(files_written(options), graph);
  Engine engine = engine_from(std::move(graph), options.model, options.build, options.run, notes);
  return use(std::move(engine), options, std::move(notes));
}

ExecResult exec(const ExecOptions& options) {
  if (options.model.path.empty() == options.load_engine.empty())
    invalid("give either --onnx=MODEL or --loadEngine=FILE.");
  if (options.streams < 1 || options.streams > kMaxStreams) invalid("there can be 1 to {} streams.", kMaxStreams);
  check_output_paths(files_written(options), files_read(options));
  if (options.load_engine.empty()) {
    const Purpose purpose = options.keep_outputs || !options.save_engine.empty() ? Purpose::Compute : Purpose::Time;
    return exec_graph(load_model(options.model, {}, reading_for(options.build, options.run, purpose)), options, {});
  }
  Notes notes;
  Engine engine = load(options, notes);
  return use(std::move(engine), options, std::move(notes));
}

}  // namespace tandem
