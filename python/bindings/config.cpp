#include "fastcurve/core/config.hpp"

#include "bindings.hpp"

namespace fastcurve::bindings {

void register_config(py::module_& module) {
  module.def("num_threads", &core::num_threads);
  module.def("set_num_threads", &core::set_num_threads);
  module.def("build_info", [] {
    const core::BuildInfo info = core::build_info();
    return py::dict("version"_a = info.version, "compiler"_a = info.compiler,
                    "eigen"_a = info.eigen, "simd"_a = info.simd);
  });
  core::set_interrupt_check([] {
    if (Py_IsInitialized() == 0) return;  // no signal is handled any more
    with_gil([] {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    });
  });
}

}  // namespace fastcurve::bindings
