// Shapes and bounds, as inequalities on the B-splines' coefficients. A spline varies less than the
// polygon through its coefficients, so what holds for that holds at every x.
#pragma once

#include "fastcurve/core/shape.hpp"
#include "models/spline/problem.hpp"
#include "models/spline/shapes/inequalities.hpp"
#include "rows/survey.hpp"

namespace fastcurve::core {

/// For coefficients in the scaled units of y.
std::vector<Inequality> rules_of(const ShapeOptions& shape, const SplineBasis& basis,
                                 const CellUnits& units);

/// The coefficients of the line that was taken off the data, padded as by Band::solve.
std::vector<double> line_coef(const SplineBasis& basis, const CellData& data);

}  // namespace fastcurve::core
