// A trend and a cycle of mean zero, fitted together from the problems that each has alone.
#pragma once

#include <Eigen/Cholesky>

#include "models/spline/shapes/overlap.hpp"
#include "models/spline/shapes/wrapped.hpp"

namespace fastcurve::core {

/// With H the trend's penalised normal equations and B the overlap, the coefficients t and s of
/// the two solve H (t - t*) = -B s and s - s* = -F F^T B^T t. Here t* and s* are what each would be
/// with the other zero, and F F^T is the covariance of a cycle of mean zero. The trend stays
/// banded, and only the cycle's few unknowns are dense.
class Joint {
 public:
  /// Keeps references to `trend` and `overlap`. Throws Undetermined if the rows cannot tell the two
  /// apart.
  Joint(const Band& trend, const SplineBasis& cycle_basis, const Wrapped& cycle,
        const RowMatrix& overlap);

  /// A fit of one part alone, to y less a guess at the other, becomes its t* or s*. `pull` is the
  /// overlap of the guess with this part's B-splines.
  Eigen::VectorXd lone_trend(const Eigen::VectorXd& fitted, const Eigen::VectorXd& pull) const;
  Eigen::VectorXd lone_cycle(const Eigen::VectorXd& fitted, const Eigen::VectorXd& pull) const;

  /// The cycle of the joint fit.
  Eigen::VectorXd cycle(const Eigen::VectorXd& lone_trend, const Eigen::VectorXd& lone_cycle) const;
  /// The best of one part, given the other.
  Eigen::VectorXd trend_given(const Eigen::VectorXd& lone_trend,
                              const Eigen::VectorXd& cycle) const;
  Eigen::VectorXd cycle_given(const Eigen::VectorXd& lone_cycle,
                              const Eigen::VectorXd& trend) const;

  /// The covariance of (t, s) is H^-1 on t, plus the outer product with itself of each row of
  /// these two side by side.
  struct Factors {
    RowMatrix trend;
    RowMatrix cycle;
  };
  Factors factors() const;

 private:
  const Band& trend_;
  const RowMatrix& overlap_;
  Eigen::VectorXd means_;  // of the cycle's B-splines
  Eigen::VectorXd shift_;  // the cheapest change that raises the cycle's mean by 1
  RowMatrix F_;
  RowMatrix Z_;                        // H^-1 B F
  Eigen::LLT<Eigen::MatrixXd> schur_;  // of I - F^T B^T Z
};

}  // namespace fastcurve::core
