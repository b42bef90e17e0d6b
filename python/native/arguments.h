#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <ranges>

#include "tandem/check.h"
#include "tandem/data.h"

namespace tandem::python {

namespace nb = nanobind;

/// The keyword arguments of one of the package's functions. One that is None or missing keeps its default.
class Arguments {
 public:
  explicit Arguments(nb::dict values) : values_(std::move(values)) {}

  bool has(const char* name) const { return values_.contains(name) && !values_[name].is_none(); }

  /// Throws a TypeError that names the argument.
  template <class T>
  void read(const char* name, T& target) const {
    if (has(name) && !nb::try_cast(values_[name], target)) refuse_type(name);
  }

  template <class T>
  T get(const char* name, T fallback = {}) const {
    read(name, fallback);
    return fallback;
  }

  /// Throws InvalidInput for a word that is none of the choices.
  template <class T>
  void choose(const char* name, T& target, const std::map<std::string, T>& choices) const {
    if (!has(name)) return;
    const auto words = std::views::keys(choices);
    target = choices.at(one_of(name, {words.begin(), words.end()}));
  }

  ModelFile model() const;
  TargetOptions target() const;
  /// As on the command line, a cache makes INT8 the default.
  CheckOptions prediction() const;
  DataOptions data() const;
  /// It takes the GIL, and lets Ctrl-C end the work.
  Progress progress() const;

 private:
  [[noreturn]] void refuse_type(const char* name) const;
  std::string one_of(const char* name, const std::vector<std::string>& words) const;

  nb::dict values_;
};

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// Names come from users' files and need not be UTF-8; such bytes become U+FFFD.
nb::object to_text(std::string_view bytes);

void bind_commands(nb::module_& module);
void bind_runtime(nb::module_& module);

}  // namespace tandem::python
