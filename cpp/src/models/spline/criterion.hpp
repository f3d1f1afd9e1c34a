// The one criterion by which automatic smoothings are compared.
#pragma once

#include <vector>

#include "models/spline/scatter.hpp"

namespace fastcurve::core {

/// Fewer degrees of freedom may be rounding.
inline constexpr double kLeastFreedom = 1e-6;

/// The fit under some penalty, seen from that penalty's equations.
struct Trial {
  /// Equation j is taken lambda[j] times.
  Trial(const Band& data, std::vector<Equation> penalty, const std::vector<double>& lambda);

  int order() const { return order_; }

  std::vector<double> coef;
  std::vector<double> freedom;    // what each equation leaves of its degree of freedom
  std::vector<double> roughness;  // its term at the fit
  double rss = 0.0;
  double edf = 0.0;

 private:
  int order_;
};

class Criterion {
 public:
  /// Keeps references to all but the range of y, which is in the cells' units.
  Criterion(const CellData& data, const SplineBasis& basis, const Scatter& scatter, Interval y);

  /// Lower is better, and a difference of 1 is the variance of one row: Akaike's criterion,
  /// corrected for few rows, with each degree of freedom charged by the noise where it lies.
  double operator()(const Trial& trial) const;

  /// Of the noise, if the trial is right.
  double variance(const Trial& trial) const;
  /// The variance about equation j of a penalty of this order, over the usual.
  double level(std::size_t j, int order) const {
    return (level_[j + order / 2] + level_[j + (order + 1) / 2]) / 2;
  }

 private:
  /// How far the curve leaves the range of y, as a share of it.
  double swing(const Trial& trial) const;

  const CellData& data_;
  const SplineBasis& basis_;
  const Scatter& scatter_;
  Interval y_;
  std::vector<double> level_;  // under each B-spline
  std::vector<double> line_;   // the coefficients of the data's line
};

}  // namespace fastcurve::core
