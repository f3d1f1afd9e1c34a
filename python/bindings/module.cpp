#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace fastcurve::bindings;
  module.doc() = "The compiled core of fastcurve. Private: use the fastcurve package.";
  register_config(module);
  register_sequences(module);
  register_times(module);
  register_curves(module);
  register_fit(module);
  register_medians(module);
  register_polynomial(module);
  register_batch(module);
  register_polyfit(module);
  register_segments(module);
  register_spline(module);
}
