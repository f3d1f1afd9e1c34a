// From a solved problem back to the caller's units.
#pragma once

#include "models/spline/source.hpp"

namespace fastcurve::core {

using SharedPieces = std::shared_ptr<const PiecewisePolynomial>;

/// Turns a standard deviation under weights divided by 2^weight_exponent into a true one.
double deviation_unit(int weight_exponent);

/// On each cell, component k combines the B-splines by column k of their covariance's factor.
std::vector<SharedPieces> local_components(const SplineBasis& basis,
                                           const std::vector<BandBlock>& factors, double unit);
Uncertainty uncertainty_of(const SplineBasis& basis, const Band& combined, int weight_exponent);

/// The coefficients of the B-splines, with the line put back and in the units of y.
std::vector<double> coef_of(const SplineBasis& basis, std::vector<double> coef,
                            const CellData& data, const CellUnits& units);

/// Throws if rounding would spoil the curve.
SplineFit make_fit(const SplineSource& source, Choice choice, const SplineOptions& options);

}  // namespace fastcurve::core
