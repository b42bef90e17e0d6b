#include "tandem/runtime.h"

#include <fmt/format.h>
#include <nanobind/ndarray.h>

#include "graph/data_type.h"
#include "native/arguments.h"
#include "tandem/error.h"

namespace tandem::python {
namespace {

using runtime::Binding;
using runtime::Context;
using runtime::Engine;

runtime::HostOptions host_of(const Arguments& arguments) {
  runtime::HostOptions host;
  arguments.choose("backend", host.backend, {{"cpu", BackendChoice::Cpu}, {"cuda", BackendChoice::Cuda}});
  arguments.read("cpu_threads", host.cpu_threads);
  return host;
}

BuildOptions build_of(const Arguments& arguments) {
  const std::map<std::string, Precision> precisions{
      {"fp32", Precision::Fp32}, {"fp16", Precision::Fp16}, {"int8", Precision::Int8}};
  Precision precision = arguments.has("calib") ? Precision::Int8 : Precision::Fp32;
  arguments.choose("precision", precision, precisions);
  BuildOptions build{
      .fp16 = precision != Precision::Fp32, .int8 = precision == Precision::Int8, .target = arguments.target()};
  arguments.read("calib", build.calib);
  arguments.read("dla_core", build.dla_core);
  arguments.read("gpu_fallback", build.allow_gpu_fallback);
  arguments.read("min_shapes", build.min_shapes);
  arguments.read("opt_shapes", build.opt_shapes);
  arguments.read("max_shapes", build.max_shapes);
  arguments.read("max_batch", build.max_batch);
  if (arguments.has("layer_precisions")) {
    const Arguments layers(arguments.get<nb::dict>("layer_precisions"));
    for (const auto& [name, word] : arguments.get<std::map<std::string, std::string>>("layer_precisions"))
      layers.choose(name.c_str(), build.layer_precisions[name], precisions);
    build.precision_constraints = PrecisionConstraints::Obey;
  }
  return build;
}

Engine build(nb::dict values) {
  const Arguments arguments(std::move(values));
  return without_gil([model = arguments.model(), options = build_of(arguments), host = host_of(arguments)] {
    return Engine::build(model, options, host);
  });
}

Engine load(const std::filesystem::path& path, nb::dict values) {
  return without_gil([&, host = host_of(Arguments(std::move(values)))] { return Engine::load(path, host); });
}

/// By name, NumPy arrays over the bindings' own memory. Each keeps `owner` alive.
nb::dict arrays_of(const std::vector<Binding>& bindings, nb::handle owner) {
  nb::dict arrays;
  for (const auto& [name, type, shape, bytes] : bindings) {
    if (type == DataType::BFloat16)
      throw Refusal(fmt::format("'{}' holds bfloat16, which NumPy lacks. Cast it to float32 in the model.", name));
    nb::ndarray<nb::numpy, uint8_t> raw(bytes.data(), {bytes.size()}, owner);
    arrays[to_text(name)] = raw.cast().attr("view")(to_text(to_string(type))).attr("reshape")(shape);
  }
  return arrays;
}

nb::list texts_of(const std::vector<std::string>& strings) {
  nb::list texts;
  for (const std::string& text : strings) texts.append(to_text(text));
  return texts;
}

}  // namespace

void bind_runtime(nb::module_& module) {
  using Released = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<Context>(module, "Context")
      .def("inputs", [](const Context& self, nb::handle owner) { return arrays_of(self.inputs(), owner); })
      .def("outputs", [](const Context& self, nb::handle owner) { return arrays_of(self.outputs(), owner); })
      .def("run", &Context::run, Released());

  // Shapes go by position, since a name may not have survived its way into Python.
  const auto make_context = [](const Engine& self, const std::vector<std::optional<Shape>>& shapes) {
    RunShapes run;
    for (size_t index = 0; index < shapes.size(); ++index) {
      if (const std::optional<Shape>& shape = shapes[index]) run.shapes.emplace(self.input_names().at(index), *shape);
    }
    return self.make_context(run);
  };
  nb::class_<Engine>(module, "Engine")
      .def_static("build", build)
      .def_static("load", load)
      .def("save", &Engine::save, Released())
      .def("input_names", [](const Engine& self) { return texts_of(self.input_names()); })
      .def("output_names", [](const Engine& self) { return texts_of(self.output_names()); })
      .def("notes", [](const Engine& self) { return texts_of(without_gil([&] { return self.notes(); })); })
      .def("backend", &Engine::backend)
      .def("make_context", make_context, Released());
}

}  // namespace tandem::python
