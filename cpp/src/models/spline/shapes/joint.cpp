#include "models/spline/shapes/joint.hpp"

#include <cmath>

#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// The share of a cycle's information that the trend must leave, for the solve to keep 8 digits.
constexpr double kLeastOwnShare = 1e-8;

// The band holds H = U^T D U. These two work in place, on each column.

/// b = U^-1 b.
void back_substitute(const Band& band, RowMatrix& b) {
  for (std::size_t j = band.size(); j-- > 0;) {
    const Equation row = band.equation(j);
    for (int k = 1; k < band.width() && j + k < band.size(); ++k)
      b.row(j) -= row.a[k] * b.row(j + k);
  }
}

/// H^-1 b.
RowMatrix divided(const Band& band, RowMatrix b) {
  for (std::size_t j = 0; j < band.size(); ++j) {
    const Equation row = band.equation(j);
    for (int k = 1; k < band.width() && j + k < band.size(); ++k)
      b.row(j + k) -= row.a[k] * b.row(j);
    b.row(j) /= row.weight;
  }
  back_substitute(band, b);
  return b;
}

/// F F^T is the covariance of the cycle's coefficients.
RowMatrix factor_of(const SplineBasis& basis, const Wrapped& cycle) {
  const Band& inner = cycle.inner();
  const auto count = static_cast<Eigen::Index>(inner.size());
  RowMatrix of_inner = RowMatrix::Zero(count, count);
  for (Eigen::Index j = 0; j < count; ++j) of_inner(j, j) = 1.0 / std::sqrt(inner.weight(j));
  back_substitute(inner, of_inner);
  RowMatrix F = RowMatrix::Zero(basis.size(), basis.cells());
  F.block(basis.degree, 0, count, count) = of_inner;
  Eigen::Index at = count;
  for (const std::vector<double>& column : cycle.border()) {
    F.col(at++) = Eigen::Map<const Eigen::VectorXd>(column.data(), F.rows());
  }
  return F;
}

}  // namespace

Joint::Joint(const Band& trend, const SplineBasis& cycle_basis, const Wrapped& cycle,
             const RowMatrix& overlap)
    : trend_(trend),
      overlap_(overlap),
      means_(cycle_basis.size()),
      F_(factor_of(cycle_basis, cycle)) {
  for (Eigen::Index j = 0; j < means_.size(); ++j) {
    means_[j] = cycle_basis.padded(j + cycle_basis.degree + 1) - cycle_basis.padded(j);
  }
  means_ /= means_.sum();
  const Eigen::VectorXd direction = F_.transpose() * means_;
  shift_ = F_ * direction / direction.squaredNorm();
  F_ -= shift_ * direction.transpose();

  const RowMatrix pulls = overlap * F_;
  Z_ = divided(trend, pulls);
  const RowMatrix shared = pulls.transpose() * Z_;
  schur_.compute(Eigen::MatrixXd::Identity(F_.cols(), F_.cols()) - shared);
  if (schur_.info() != Eigen::Success ||
      !(schur_.matrixLLT().diagonal().array().square() > kLeastOwnShare).all()) {
    refuse<Undetermined>("these x cannot tell the season from the trend; they need to cover more ",
                         "periods, or the trend needs fewer knots or more smoothing");
  }
}

Eigen::VectorXd Joint::lone_trend(const Eigen::VectorXd& fitted,
                                  const Eigen::VectorXd& pull) const {
  return fitted + divided(trend_, pull);
}

Eigen::VectorXd Joint::lone_cycle(const Eigen::VectorXd& fitted,
                                  const Eigen::VectorXd& pull) const {
  return fitted - shift_ * means_.dot(fitted) + F_ * (F_.transpose() * pull);
}

Eigen::VectorXd Joint::trend_given(const Eigen::VectorXd& lone_trend,
                                   const Eigen::VectorXd& cycle) const {
  return lone_trend - divided(trend_, overlap_ * cycle);
}

Eigen::VectorXd Joint::cycle_given(const Eigen::VectorXd& lone_cycle,
                                   const Eigen::VectorXd& trend) const {
  return lone_cycle - F_ * (F_.transpose() * (overlap_.transpose() * trend));
}

Eigen::VectorXd Joint::cycle(const Eigen::VectorXd& lone_trend,
                             const Eigen::VectorXd& lone_cycle) const {
  const Eigen::VectorXd pull = overlap_.transpose() * trend_given(lone_trend, lone_cycle);
  return lone_cycle - F_ * schur_.solve(F_.transpose() * pull);
}

Joint::Factors Joint::factors() const {
  const RowMatrix root = schur_.matrixL().solve(Eigen::MatrixXd::Identity(F_.cols(), F_.cols()));
  return {-(root * Z_.transpose()), root * F_.transpose()};
}

}  // namespace fastcurve::core
