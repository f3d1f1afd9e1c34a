#include "bindings.hpp"

namespace fastcurve::bindings {

void register_polyfit(py::module_&) {}

}  // namespace fastcurve::bindings
