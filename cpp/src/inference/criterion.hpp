// Choosing among nested models: how many coefficients or segments the data supports.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "linalg/wide.hpp"

namespace fastcurve::core {

/// Below this a residual sum of squares is rounding, and no larger model is any better. `squares`
/// is sum w y^2, and `total` the same about the weighted mean.
inline Wide rss_floor(const Wide& squares, const Wide& total) {
  constexpr double kRoundingOfY = 4e-16;
  constexpr double kRoundingOfFormula = 1e-12;  // y worked out in doubles has lost a few digits
  return std::max(squares * (kRoundingOfY * kRoundingOfY),
                  total * (kRoundingOfFormula * kRoundingOfFormula));
}

/// Lower is better: the Bayesian information criterion, with a penalty that grows steeply as the
/// parameters use up the points. Infinite if they leave none to judge by.
inline double information_criterion(const Wide& rss, std::int64_t count, double parameters) {
  constexpr double kLogOfZero = -1e7;
  const auto n = static_cast<double>(count);
  if (parameters >= n) return HUGE_VAL;
  const int exponent = rss > 0.0 ? rss.exponent() : 0;
  const double log_rss =
      rss > 0.0 ? std::log(static_cast<double>(ldexp(rss, -exponent))) + exponent * std::log(2.0)
                : kLogOfZero;
  return n * log_rss + parameters * std::log(n) * n / std::max(n - parameters - 1.0, 0.5);
}

}  // namespace fastcurve::core
