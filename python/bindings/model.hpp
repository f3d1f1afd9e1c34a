// What the binding of every model shares.
#pragma once

#include "bindings.hpp"
#include "fastcurve/core/model.hpp"

namespace fastcurve::bindings {

/// Fills in the options from the tuple that `fastcurve._fits.method.Shared` describes.
void read_shared(const py::tuple& shared, core::FitOptions& options);

}  // namespace fastcurve::bindings
