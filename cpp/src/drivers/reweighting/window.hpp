// The robustness weight of a residual: 1 in the centre, falling smoothly to 0.
#pragma once

#include <cstddef>

#include "drivers/reweighting/ordered.hpp"

namespace fastcurve::core {

// In standard deviations. A flat centre keeps 97% of the efficiency of least squares, and leaves
// the choices of degree, smoothing and segments as they would be on clean data.
inline constexpr double kFullWeightUpTo = 2.5;
inline constexpr double kNoWeightFrom = 4.0;

inline double window(double ratio) {
  if (ratio <= kFullWeightUpTo) return 1.0;
  if (!(ratio < kNoWeightFrom)) return 0.0;
  const double t = (kNoWeightFrom - ratio) / (kNoWeightFrom - kFullWeightUpTo);
  return t * t * (3.0 - 2.0 * t);
}

/// z[i] = root_w[i] (y[i] - curve(x[i])). A null root_w stands for ones, here and below.
void standardise(const Curve& curve, const double* x, const double* y, const double* root_w,
                 std::size_t n, double* z);

/// Sums over the rows.
struct Tally {
  double lost = 0.0;  // 1 - u
  double zeros = 0.0;
  double squared_change = 0.0;  // of u z, in standard deviations
};

/// For Robustness::outliers.
inline std::int64_t outliers_in(const Tally& tally, const OrderedRows& rows) {
  return std::min(static_cast<std::int64_t>(tally.zeros),
                  static_cast<std::int64_t>(rows.size()) - 1);
}

/// Of rows.u() as it stands.
Tally count_weights(OrderedRows& rows);

/// Sets rows.u() from the residuals in rows.z(). `fit` supplies the variance, if it has one. Unless
/// they `may_rise`, weights only fall.
Tally reweigh(OrderedRows& rows, const Fit& fit, const Robustness& rule, bool may_rise = true);

}  // namespace fastcurve::core
