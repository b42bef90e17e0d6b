#include "tandem/runtime.h"

#include <fmt/ranges.h>

#include <mutex>

#include "api/backend_choice.h"
#include "api/engines.h"
#include "engine/builder.h"
#include "engine/context.h"
#include "engine/engine_file.h"
#include "engine/specialization.h"
#include "graph/tensor_names.h"

namespace tandem::runtime {
namespace {

using Names = std::vector<std::string>;

std::vector<Binding> bindings_of(const Names& names, const std::vector<Tensor>& tensors) {
  std::vector<Binding> bindings;
  bindings.reserve(names.size());
  for (const std::string& name : names) {
    const Tensor& tensor = tensors[bindings.size()];
    bindings.push_back({name, tensor.type(), tensor.shape(), tensor.bytes()});
  }
  return bindings;
}

const Binding& binding_named(const std::vector<Binding>& bindings, std::string_view name, std::string_view role) {
  for (const std::string& spelling : {std::string(name), respelt(std::string(name))}) {
    if (const auto found = std::ranges::find(bindings, spelling, &Binding::name); found != bindings.end())
      return *found;
  }
  Names names;
  std::ranges::transform(bindings, std::back_inserter(names), &Binding::name);
  invalid("'{}' is no {}. The {}s are: '{}'.", name, role, role, fmt::join(names, "', '"));
}

bool leaves_shapes_open(const Graph& graph, const BuildOptions& options) {
  const auto is_static = [&](const std::string& input) { return graph.value(input).has_static_shape(); };
  return !sets_shapes(options) && !std::ranges::all_of(graph.inputs, is_static);
}

}  // namespace

void Binding::require_type(DataType wanted) const {
  if (wanted != type) invalid("'{}' holds {}, not {}. Ask for that type.", name, to_string(type), to_string(wanted));
}

struct Context::State {
  tandem::Context compiled;
  std::vector<BoundedOutput> bounded_outputs;
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;
};

Context::Context(std::unique_ptr<State> state) : state_(std::move(state)) {}
Context::Context(Context&& other) noexcept = default;
Context& Context::operator=(Context&& other) noexcept = default;
Context::~Context() = default;

const std::vector<Binding>& Context::inputs() const { return state_->inputs; }
const std::vector<Binding>& Context::outputs() const { return state_->outputs; }
const Binding& Context::input(std::string_view name) const { return binding_named(inputs(), name, "input"); }
const Binding& Context::output(std::string_view name) const { return binding_named(outputs(), name, "output"); }

void Context::run() {
  state_->compiled.run();
  if (state_->bounded_outputs.empty()) return;
  // The rows in use move to the front of the padded tensor, so that no view of an output ever dangles.
  const std::vector<Tensor>& padded = state_->compiled.outputs();
  const std::vector<Tensor> cut = without_padding(padded, state_->bounded_outputs);
  for (const auto& [index, axis] : state_->bounded_outputs) {
    Binding& output = state_->outputs[index];
    output.shape = cut[index].shape();
    output.bytes = padded[index].bytes().first(cut[index].bytes().size());
    std::ranges::copy(cut[index].bytes(), output.bytes.begin());
  }
}

struct Engine::State {
  /// What is kept of a model whose shapes are open, to build it for those that each context asks for.
  struct OpenModel {
    Graph graph;
    ModelFile file;
    BuildOptions options;
    RunShapes built_for;
  };

  State(const Graph& graph, std::filesystem::path file, const HostOptions& host)
      : source(std::move(file)),
        inputs(graph.inputs),
        outputs(graph.outputs),
        backend(choose_backend(host.backend, host.cpu_threads, host_notes)),
        notes(host_notes) {}

  void take(tandem::Engine built, Names build_notes) {
    engine = std::move(built);
    backend->adopt(engine->kernels);
    notes = std::move(build_notes);
    notes.insert(notes.end(), host_notes.begin(), host_notes.end());
    note_precision(engine->info, backend->abilities(), notes);
  }

  void build(Graph graph, const ModelFile& file, const BuildOptions& options, const RunShapes& run) {
    Names build_notes;
    tandem::Engine built = engine_from(std::move(graph), file, options, run, build_notes);
    take(std::move(built), std::move(build_notes));
  }

  const tandem::Engine& serving(const RunShapes& run) {
    if (open && !(engine && open->built_for.shapes == run.shapes && open->built_for.batch == run.batch)) {
      build(open->graph, open->file, open->options, run);
      open->built_for = run;
    }
    return engine.value();  // NOLINT(bugprone-unchecked-optional-access): it is built at once unless it is open.
  }

  const tandem::Engine& latest() { return engine ? *engine : serving({}); }

  std::filesystem::path source;
  Names inputs;
  Names outputs;
  Names host_notes;
  std::unique_ptr<Backend> backend;
  /// Guards all below. One context is compiled at a time, so that kernels are timed undisturbed, and only once.
  std::mutex mutex;
  std::optional<OpenModel> open;
  std::optional<tandem::Engine> engine;
  Names notes;
};

Engine::Engine(std::shared_ptr<State> state) : state_(std::move(state)) {}

Engine Engine::build(const ModelFile& model, const BuildOptions& options, const HostOptions& host) {
  Graph graph = load_model(model, {}, reading_for(options, {}, Purpose::Compute));
  auto state = std::make_shared<State>(graph, model.path, host);
  if (leaves_shapes_open(graph, options)) {
    concerning(model.path.string(), [&] { require_runnable_ops(graph); });
    state->open = State::OpenModel{std::move(graph), model, options};
  } else {
    state->build(std::move(graph), model, options, {});
  }
  return Engine(std::move(state));
}

Engine Engine::load(const std::filesystem::path& path, const HostOptions& host) {
  tandem::Engine loaded = load_engine(path);
  auto state = std::make_shared<State>(loaded.graph, path, host);
  state->take(std::move(loaded), {});
  return Engine(std::move(state));
}

void Engine::save(const std::filesystem::path& path) const {
  const std::scoped_lock lock(state_->mutex);
  tandem::Engine tuned = state_->latest();
  record_kernels(tuned.kernels, *state_->backend);
  save_engine(tuned, path);
}

EngineInfo Engine::info() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->latest().info;
}

Names Engine::notes() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->notes;
}

const Names& Engine::input_names() const { return state_->inputs; }
const Names& Engine::output_names() const { return state_->outputs; }
std::string Engine::backend() const { return state_->backend->description(); }

Context Engine::make_context(const RunShapes& shapes) const {
  const std::scoped_lock lock(state_->mutex);
  const tandem::Engine& engine = state_->serving(shapes);
  return concerning(state_->source.string(), [&] {
    const auto [model, repeats] = prepare_run(engine, shapes);
    auto state = std::make_unique<Context::State>(
        tandem::Context(model, working_precision(engine), *state_->backend, repeats), model.bounded_outputs);
    state->inputs = bindings_of(input_names(), state->compiled.inputs());
    state->outputs = bindings_of(output_names(), state->compiled.outputs());
    return Context(std::move(state));
  });
}

}  // namespace tandem::runtime
