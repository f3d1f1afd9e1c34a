#include "bindings.hpp"

namespace fastcurve::bindings {

void register_batch(py::module_&) {}

}  // namespace fastcurve::bindings
