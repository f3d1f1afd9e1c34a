// The accelerator for splines of given smoothing whose series share x and the weights. Knots and
// smoothing then do not depend on y, so one factorisation serves all.
#pragma once

#include "drivers/batch/accelerator.hpp"
#include "fastcurve/core/spline.hpp"

namespace fastcurve::core {

/// Null unless it suits this model and these series.
std::unique_ptr<Accelerator> spline_lanes(const SplineModel& model, const SeriesReader& reader);

}  // namespace fastcurve::core
