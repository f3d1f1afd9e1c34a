// Choosing lambda, the smoothing in the problem's scaled units.
#pragma once

#include <cstdint>

#include "spline/problem.hpp"

namespace fastcurve::core {

/// Every search steps from these marks, which change with the units just as lambda does.
class SmoothingScale {
 public:
  /// Keeps a reference to the problem, which must be penalised. `weight` is that of all rows.
  SmoothingScale(const SplineProblem& problem, double weight);

  /// Limits lambda to a range beyond which it changes no digit, and could overflow.
  double limited(double lambda) const;

  /// Maximises the restricted likelihood of n points. Residuals of `rss_floor` are rounding.
  double by_reml(std::int64_t n, double rss_floor) const;

  /// Throws if the data and knots cannot give so many degrees of freedom.
  double by_edf(double edf) const;

 private:
  const SplineProblem& problem_;
  double straight_;  // log lambda at which the fit is all but straight
  double rough_;     // and at which it follows nearly all that the knots allow
};

}  // namespace fastcurve::core
