// From a solved problem back to the caller's units.
#pragma once

#include "models/spline/source.hpp"

namespace fastcurve::core {

/// The coefficients of the B-splines, with the line put back and in the units of y.
std::vector<double> coef_of(const SplineBasis& basis, std::vector<double> coef,
                            const CellData& data, const CellUnits& units);

/// Throws if rounding would spoil the curve.
SplineFit make_fit(const SplineSource& source, Choice choice, const SplineOptions& options);

}  // namespace fastcurve::core
