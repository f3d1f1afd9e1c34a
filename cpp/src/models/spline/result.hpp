// From a solved problem back to the caller's units.
#pragma once

#include "models/spline/problem.hpp"
#include "models/spline/source.hpp"

namespace fastcurve::core {

/// The caller's smoothing is lambda times 2 to this power.
int smoothing_exponent(const SplineBasis& basis, const CellUnits& units);

SplineFit make_fit(const SplineSource& source, const CellData& data, const SplineProblem& problem,
                   SplineSolution solution, const SplineOptions& options);

}  // namespace fastcurve::core
