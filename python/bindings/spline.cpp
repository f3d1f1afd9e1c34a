#include "bindings.hpp"

namespace fastcurve::bindings {

void register_spline(py::module_&) {}

}  // namespace fastcurve::bindings
