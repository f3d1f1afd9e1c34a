// From a summary to a fit.
#pragma once

#include "models/polynomial/summary.hpp"

namespace fastcurve::core {

inline PolynomialOptions ridge_options(double ridge) {
  PolynomialOptions options;
  options.ridge = ridge;
  return options;
}

/// Throws if the options are bad whatever the data.
void check_options(const PolynomialOptions& options, int degree);

PolynomialFit solve_summary(const Summary& summary, int degree, const PolynomialOptions& options);

}  // namespace fastcurve::core
