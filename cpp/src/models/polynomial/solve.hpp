// From a summary to a fit.
#pragma once

#include "inference/residual_cells.hpp"
#include "models/polynomial/summary.hpp"

namespace fastcurve::core {

inline PolynomialOptions ridge_options(double ridge) {
  PolynomialOptions options;
  options.ridge = ridge;
  return options;
}

/// Throws if the options are bad whatever the data.
void check_options(const PolynomialOptions& options, int degree);

/// With the textbook's errors. The choice of a degree heeds `residuals`, those of the summary's own
/// solution, unless they are null.
PolynomialFit solve_summary(const Summary& summary, int degree, const PolynomialOptions& options,
                            const ResidualCells* residuals = nullptr);

}  // namespace fastcurve::core
