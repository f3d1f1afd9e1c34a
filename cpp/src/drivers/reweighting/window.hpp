// The robustness weight of a residual: 1 in the centre, falling smoothly to 0.
#pragma once

#include <cstddef>

#include "fastcurve/core/fit.hpp"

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

/// u[i] = the robustness weight of the residual z[i]. `fit` supplies the variance, if it has one.
void weigh(const Fit& fit, const Robustness& rule, const double* x, const double* z,
           const double* root_w, std::size_t n, double* u);

}  // namespace fastcurve::core
