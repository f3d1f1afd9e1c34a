#pragma once

#include "bindings.hpp"
#include "fastcurve/core/shape.hpp"

namespace fastcurve::bindings {

/// Fills in the options from the tuple that `fastcurve._fits.shapes.KnownShape` describes.
void read_shape(const py::tuple& known, core::ShapeOptions& options);

}  // namespace fastcurve::bindings
