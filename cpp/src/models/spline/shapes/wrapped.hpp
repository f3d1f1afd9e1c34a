// Least squares over the splines that join up across the ends of their knots.
#pragma once

#include <vector>

#include "models/spline/basis.hpp"

namespace fastcurve::core {

/// At degree d, the value and d - 1 derivatives at the two ends agree, and fix the first and the
/// last d coefficients. They are a border to a banded problem in the inner coefficients.
class Wrapped {
 public:
  /// Throws Undetermined unless the basis has at least `degree` cells.
  Wrapped(const SplineBasis& basis, const Band& system);

  /// The minimiser, padded as by Band::solve.
  const std::vector<double>& coef() const { return coef_; }
  /// Whether every pivot is more than rounding. For a system without a penalty.
  bool is_determined() const { return is_determined_; }

  /// The covariance of the coefficients is the inverse of `inner`, whose unknown j is coefficient
  /// j + degree, plus the outer product of each of `border` with itself.
  const Band& inner() const { return inner_; }
  std::vector<std::vector<double>> border() const;
  /// For each cell, a factor of the first of those terms over the B-splines that reach the cell.
  std::vector<BandBlock> inner_factors() const;

  /// The trace of the hat matrix, if `data` is the system without its penalty.
  double edf(const Band& data) const;

 private:
  int degree_;
  std::size_t size_;
  Band inner_;
  Band outer_;                                // the problem that is left in the border
  std::vector<std::vector<double>> columns_;  // (d): how all coefficients follow each of those
  std::vector<double> coef_;
  bool is_determined_ = true;
};

/// a . c[first ...], the left side of an equation.
inline double left_side(const Equation& row, int width, const double* c) {
  double sum = 0.0;
  for (int k = 0; k < width; ++k) sum += row.a[k] * c[k];
  return sum;
}

/// c^T N c, for the normal equations N of the band. c is padded as by Band::solve.
double energy(const Band& band, const double* c);

}  // namespace fastcurve::core
