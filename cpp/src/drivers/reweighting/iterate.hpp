// Iteratively reweighted least squares, with the scale estimated along the way.
#pragma once

#include "drivers/reweighting/ordered.hpp"

namespace fastcurve::core {

struct Estimate {
  Fit fit;
  Robustness rule;
  double scale;  // of the weighted residuals; NaN if no degree of freedom is left
};

/// The size of the residual in rows.z() that only a minority exceeds, for a curve with this many
/// parameters to place on rows.
double majority_residual(OrderedRows& rows, double parameters);

/// A first scale for a curve that outliers have not moved. Leaves its residuals in rows.z().
Estimate first_estimate(OrderedRows& rows, const Fit& fit, bool heed_neighbours);

/// Reweights and refits until the weights settle, starting from the estimate's residuals, which
/// must be in rows.z(). Nothing if not even the first refit works.
std::optional<Estimate> iterate(OrderedRows& rows, Estimate estimate, bool heed_neighbours,
                                const LeastSquares& least_squares);

}  // namespace fastcurve::core
