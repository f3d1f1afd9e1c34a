// From a summary to a fit.
#pragma once

#include "fastcurve/core/polynomial_fit.hpp"
#include "polynomial/summary.hpp"

namespace fastcurve::core {

/// Minimises the weighted residual sum of squares plus ridge times the squared power coefficients.
PolynomialFit solve(const Summary& summary, int degree, double ridge);

}  // namespace fastcurve::core
