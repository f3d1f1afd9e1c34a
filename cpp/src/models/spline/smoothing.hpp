// Choosing lambda, the smoothing in the problem's scaled units.
#pragma once

#include "models/spline/scatter.hpp"

namespace fastcurve::core {

/// A degree of freedom spans this many times (lambda / the weight per unit of x)^(1 / (2 order)),
/// the width of the equivalent kernel (Silverman, 1984). For the plain penalty.
inline double widths_per_edf(int order) { return order == 1 ? 2.0 : std::sqrt(8.0); }

/// Every search steps from these marks, which change with the units just as lambda does.
class SmoothingScale {
 public:
  /// Keeps references to both. The problem must be penalised.
  SmoothingScale(const CellData& data, const SplineProblem& problem, bool by_rank = false);

  /// Limits lambda to a range beyond which it changes no digit, and could overflow.
  double limited(double lambda) const;

  /// Maximises the restricted likelihood.
  double by_reml(const Scatter& scatter) const;

  /// Throws if the data and knots cannot give so many degrees of freedom.
  SplineSolution by_edf(double edf) const;

 private:
  const CellData& data_;
  const SplineProblem& problem_;
  int order_;        // of the penalty
  double straight_;  // log lambda at which the fit is all but straight
  double rough_;     // and at which it follows nearly all that the knots allow
};

}  // namespace fastcurve::core
