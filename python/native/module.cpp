#include "native/arguments.h"
#include "tandem/error.h"

namespace tandem::python {
namespace {

void raise(const char* kind, const Error& error) {
  const nb::object type = nb::module_::import_("tandem._errors").attr(kind);
  PyErr_SetObject(type.ptr(), to_text(error.what()).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Refusal& refusal) {
    raise("Refusal", refusal);
  } catch (const InvalidInput& error) {
    raise("InvalidInput", error);
  }
}

}  // namespace
}  // namespace tandem::python

NB_MODULE(_native, module) {  // NOLINT: the macro's code is nanobind's.
  // A script may well end with its engines alive.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(tandem::python::translate);
  module.attr("version") = TANDEM_VERSION;
  tandem::python::bind_commands(module);
  tandem::python::bind_runtime(module);
}
