// What a fit has found out about its noise, and what that does to its errors.
#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "fastcurve/core/curve.hpp"

namespace fastcurve::core {

/// As constructed, the textbook's: independent, with the variance that the weights imply.
struct NoiseModel {
  /// Of neighbouring points; exactly 0 if none was found.
  double correlation = 0.0;
  /// Whether the noise is the same at any weight, as under sampling weights.
  bool ignores_weights = false;
  /// Whether `level` changes along x.
  bool uneven = false;
  /// The standard deviation of a point of weight 1, over s. Null stands for 1.
  std::shared_ptr<const Curve> level;

  /// For global components c(x), the variance of the curve is s^2 |mixing c(x)|^2. Square, row by
  /// row; empty stands for the identity.
  std::vector<double> mixing;
  /// For local components, the factor on the textbook's standard error. Null stands for 1.
  std::shared_ptr<const Curve> gain;
  /// Student's degrees of freedom for errors so corrected.
  double freedom = HUGE_VAL;

  bool is_textbook() const { return correlation == 0.0 && !ignores_weights && !uneven; }
};

}  // namespace fastcurve::core
