// How far points lie from a curve.
#pragma once

#include <vector>

#include "fastcurve/core/piecewise.hpp"

namespace fastcurve::core {

/// out[i] = y[i] - curve(x[i]). `out` must overlap neither.
void residuals(const Curve& curve, const double* x, const double* y, std::size_t n, double* out);

/// For each piece, the summed absolute residual of the points under it. NaN adds nothing.
std::vector<double> piece_errors(const PiecewisePolynomial& curve, const double* x, const double* y,
                                 std::size_t n);

}  // namespace fastcurve::core
