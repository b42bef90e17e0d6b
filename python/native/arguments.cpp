#include "native/arguments.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "tandem/error.h"

namespace tandem::python {

void Arguments::refuse_type(const char* name) const {
  const nb::str shortened(nb::module_::import_("reprlib").attr("repr")(values_[name]));
  throw nb::type_error(fmt::format("{} cannot be {}.", name, shortened.c_str()).c_str());
}

std::string Arguments::one_of(const char* name, const std::vector<std::string>& words) const {
  auto word = get<std::string>(name);
  std::ranges::transform(word, word.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (std::ranges::find(words, word) == words.end())
    throw InvalidInput(fmt::format("{} cannot be '{}'. Give one of: {}.", name, word, fmt::join(words, ", ")));
  return word;
}

ModelFile Arguments::model() const {
  ModelFile model;
  read("model", model.path);
  read("weights", model.weights);
  read("outputs", model.outputs);
  const InputOrder order = get<bool>("nhwc") ? InputOrder::Nhwc : InputOrder::Nchw;
  for (const auto& [name, dimensions] : get<InputShapes>("inputs")) model.inputs.push_back({name, dimensions, order});
  if (model.inputs.empty() && order == InputOrder::Nhwc) model.inputs.push_back({.order = order});
  return model;
}

TargetOptions Arguments::target() const {
  return {get<std::string>("board"), get<std::string>("jetpack"), get<std::string>("trt")};
}

CheckOptions Arguments::prediction() const {
  CheckOptions options{.shapes = get<InputShapes>("shapes"),
                       .target = target(),
                       .precision = has("calib") || has("save_calib") ? Precision::Int8 : Precision::Fp16};
  choose("precision", options.precision, {{"fp16", Precision::Fp16}, {"int8", Precision::Int8}});
  read("calib", options.calib);
  read("learn", options.records);
  return options;
}

DataOptions Arguments::data() const {
  DataOptions data;
  read("data", data.arrays);
  read("images", data.images);
  Preprocessing& steps = data.preprocessing;
  read("size", steps.size);
  read("letterbox", steps.letterbox);
  read("fill", steps.fill);
  read("bgr", steps.bgr);
  read("scale", steps.scale);
  read("mean", steps.mean);
  read("std", steps.deviation);
  return data;
}

Progress Arguments::progress() const {
  // Borrowed, because options are copied while the GIL is released. The caller's arguments keep it alive.
  const nb::handle listener = has("progress") ? nb::handle(values_["progress"]) : nb::handle();
  return [listener](std::string_view stage, int64_t done, int64_t total) {
    const nb::gil_scoped_acquire held;
    if (listener) listener(to_text(stage), done, total);
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
}

nb::object to_text(std::string_view bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

}  // namespace tandem::python
