// The polynomial solver, over pointers and sizes. <fastcurve/curve_fitting.hpp> adds Eigen types.
#pragma once

#include <memory>

#include "fastcurve/core/data.hpp"
#include "fastcurve/core/polynomial_fit.hpp"

namespace fastcurve::core {

/// The MAP estimate of a polynomial's coefficients: the solution of (A + lambda I) w = T, with
/// A_ij = sum x^(i+j) and T_i = sum x^i t.
class CurveFitting {
 public:
  /// Throws std::invalid_argument unless 0 <= degree <= kMaxDegree.
  explicit CurveFitting(int degree);

  /// Builds A and T in one pass and solves. Bad data or a bad lambda throws std::invalid_argument
  /// and leaves the earlier fit in place.
  void MAP(const Data& data, double lambda = 0.0);

  /// The latest fit. Throws std::logic_error if there is none yet, as does `y`.
  const std::shared_ptr<const PolynomialFit>& fit() const;
  double y(double x) const { return (*fit())(x); }

  int degree() const { return degree_; }

 private:
  int degree_;
  std::shared_ptr<const PolynomialFit> fit_;
};

}  // namespace fastcurve::core
