// tine._native: the bridge, with the GIL released wherever it may wait. _native.pyi has the types.

#include <pybind11/pybind11.h>
#include <unistd.h>

#include "apps/python/bridge.hpp"
#include "tine/error.hpp"

namespace tine::python {
namespace {

namespace py = pybind11;

/// As `gil_scoped_release`, but safe in a daemon thread. While Python exits, it ends a thread that
/// asks for the GIL by unwinding its stack, which would abort the process in a destructor.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  ~WithoutGil() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      for (;;) pause();
    }
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

void translate_errors(py::module_& module) {
  static PyObject* const failure = PyErr_NewException("tine._native.Failure", nullptr, nullptr);
  module.add_object("Failure", failure);
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    Error error;
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Exception& cause) {
      error = cause.error();
    } catch (const std::exception& cause) {
      error.message = cause.what();
    }
    // A message may quote a file's name, which need not be UTF-8.
    PyErr_SetObject(failure, py::make_tuple(to_string(error.code), py::bytes(error.message)).ptr());
  });
}

void define(py::module_& module) {
  const py::call_guard<WithoutGil> waits;
  translate_errors(module);
  module.attr("version") = TINE_VERSION;
  module.def("replay", &replay, waits);
  module.def("describe_schema", &describe_schema);
  module.def("can_check", &can_check);
  module.def("show_report", &show_report, waits);

  py::class_<Model>(module, "Model")
      .def_static("http", &Model::http, waits)
      .def_static("shop_rules", &Model::shop_rules, waits)
      .def("has_prices", &Model::has_prices);

  py::class_<Bridge>(module, "Bridge")
      .def(py::init())
      .def("open", &Bridge::open, waits)
      .def("command", &Bridge::command, waits)
      .def("receive", &Bridge::receive, waits)
      .def("close", &Bridge::close, waits)
      .def("cancel", &Bridge::cancel)
      .def("reply", &Bridge::reply)
      .def("fail", &Bridge::fail)
      .def("stream", &Bridge::stream);
}

}  // namespace
}  // namespace tine::python

PYBIND11_MODULE(_native, module) {
  tine::python::define(module);
}
