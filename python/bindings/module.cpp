#include "bindings.hpp"

namespace fastcurve::bindings {

// One for each file.
void register_config(py::module_& module);
void register_sequences(py::module_& module);
void register_times(py::module_& module);
void register_curves(py::module_& module);
void register_losses(py::module_& module);
void register_fit(py::module_& module);
void register_model(py::module_& module);
void register_medians(py::module_& module);
void register_polynomial(py::module_& module);
void register_polyfit(py::module_& module);
void register_segments(py::module_& module);
void register_shapes(py::module_& module);
void register_spline(py::module_& module);
void register_formula(py::module_& module);
void register_batch(py::module_& module);

}  // namespace fastcurve::bindings

PYBIND11_MODULE(_core, module) {
  using namespace fastcurve::bindings;
  module.doc() = "The compiled core of fastcurve. Private: use the fastcurve package.";
  register_config(module);
  register_sequences(module);
  register_times(module);
  register_curves(module);
  register_losses(module);
  register_fit(module);
  register_model(module);
  register_medians(module);
  register_polynomial(module);
  register_polyfit(module);
  register_segments(module);
  register_shapes(module);
  register_spline(module);
  register_formula(module);
  register_batch(module);
}
