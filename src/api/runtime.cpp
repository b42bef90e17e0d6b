#include "tandem/runtime.h"

#include <fmt/ranges.h>

#include <mutex>

#include "api/backend_choice.h"
#include "api/engines.h"
#include "engine/context.h"
#include "engine/engine_file.h"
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
  State(tandem::Engine built, std::filesystem::path file, Names notes_so_far, const HostOptions& host)
      : engine(std::move(built)),
        source(std::move(file)),
        notes(std::move(notes_so_far)),
        backend(choose_backend(host.backend, host.cpu_threads, notes)) {
    backend->adopt(engine.kernels);
    note_precision(engine.info, backend->abilities(), notes);
  }

  tandem::Engine engine;
  std::filesystem::path source;
  Names notes;
  std::unique_ptr<Backend> backend;
  /// One context is compiled at a time, so that kernels are timed undisturbed, and only once.
  std::mutex compiling;
};

Engine::Engine(std::shared_ptr<State> state) : state_(std::move(state)) {}

Engine Engine::build(const ModelFile& model, const BuildOptions& options, const HostOptions& host) {
  Names notes;
  tandem::Engine built =
      engine_from(load_model(model, {}, reading_for(options, {}, Purpose::Compute)), model, options, {}, notes);
  return Engine(std::make_shared<State>(std::move(built), model.path, std::move(notes), host));
}

Engine Engine::load(const std::filesystem::path& path, const HostOptions& host) {
  return Engine(std::make_shared<State>(load_engine(path), path, Names(), host));
}

void Engine::save(const std::filesystem::path& path) const {
  tandem::Engine tuned = state_->engine;
  record_kernels(tuned.kernels, *state_->backend);
  save_engine(tuned, path);
}

const EngineInfo& Engine::info() const { return state_->engine.info; }
const Names& Engine::input_names() const { return state_->engine.graph.inputs; }
const Names& Engine::output_names() const { return state_->engine.graph.outputs; }
std::string Engine::backend() const { return state_->backend->description(); }
const Names& Engine::notes() const { return state_->notes; }

Context Engine::make_context(const RunShapes& shapes) const {
  const std::scoped_lock lock(state_->compiling);
  return concerning(state_->source.string(), [&] {
    const auto [model, repeats] = prepare_run(state_->engine, shapes);
    auto state = std::make_unique<Context::State>(
        tandem::Context(model, working_precision(state_->engine), *state_->backend, repeats), model.bounded_outputs);
    state->inputs = bindings_of(input_names(), state->compiled.inputs());
    state->outputs = bindings_of(output_names(), state->compiled.outputs());
    return Context(std::move(state));
  });
}

}  // namespace tandem::runtime
