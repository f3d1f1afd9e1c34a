#include "bindings.hpp"

namespace fastcurve::bindings {

void register_segments(py::module_&) {}

}  // namespace fastcurve::bindings
