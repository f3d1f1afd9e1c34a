// How widely the residuals of a quantile curve lie, from which its steps and its errors follow.
#pragma once

#include "drivers/reweighting/ordered.hpp"

namespace fastcurve::core {

/// A rough standard deviation of the noise, from y alone. Positive.
double rough_noise(const OrderedRows& rows);

/// Fills `scale` with the typical size of y - curve near each row: positive, smooth, and even
/// unless the rows show otherwise. False if the curve meets every row.
bool find_local_scale(const OrderedRows& rows, const double* curve, double* scale);

/// Of (y - curve) / scale.
struct Spread {
  double quantile;
  double sparsity;  // one over the density there
  double width;     // the half-width of the window that gave the sparsity
};

Spread find_spread(const OrderedRows& rows, const double* curve, const double* scale, double share,
                   double edf);

/// The standard normal density at the quantile of this share.
double normal_density_at(double share);

}  // namespace fastcurve::core
