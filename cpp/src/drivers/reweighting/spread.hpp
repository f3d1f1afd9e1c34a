// How widely the residuals of a quantile curve lie, from which its steps and its errors follow.
#pragma once

#include <vector>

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

/// y, with each row that has no weight in rows.u() drawn in to well beyond the quantile of this
/// share. Empty if all have weight. Only its side of the curve should count, but a model that can
/// give one row a piece of its own would spend one on it.
std::vector<double> tamed_y(OrderedRows& rows, const Curve& curve, double share);

/// The standard normal density at the quantile of this share.
double normal_density_at(double share);

}  // namespace fastcurve::core
