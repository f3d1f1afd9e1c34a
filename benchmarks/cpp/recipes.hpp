// What a user of Eigen would write without fastcurve.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <vector>

namespace recipes {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

inline constexpr Index kBlockRows = 1024;  // a block of the design matrix stays in the cache
inline constexpr int kGoldenSteps = 20;    // they place a breakpoint to 1e-4 of the range

/// The powers of x up to `degree`, and the hinge (x - knot)+^degree for each knot.
struct Basis {
  int degree;
  std::vector<double> knots;

  Index size() const { return degree + 1 + static_cast<Index>(knots.size()); }

  MatrixXd at(const Eigen::Ref<const VectorXd>& x) const {
    MatrixXd design(x.size(), size());
    design.col(0).setOnes();
    for (int k = 1; k <= degree; ++k) design.col(k) = design.col(k - 1).cwiseProduct(x);
    Index column = degree + 1;
    for (const double knot : knots) {
      const auto hinge = (x.array() - knot).max(0.0);
      design.col(column) = hinge;
      for (int k = 1; k < degree; ++k) design.col(column).array() *= hinge;
      ++column;
    }
    return design;
  }
};

struct Solution {
  VectorXd coef;
  double explained;  // y'y - rss
};

inline Solution normal_equations(const Basis& basis, const VectorXd& x, const VectorXd& y) {
  MatrixXd A = MatrixXd::Zero(basis.size(), basis.size());
  VectorXd T = VectorXd::Zero(basis.size());
  for (Index at = 0; at < x.size(); at += kBlockRows) {
    const Index rows = std::min(kBlockRows, x.size() - at);
    const MatrixXd design = basis.at(x.segment(at, rows));
    A.triangularView<Eigen::Lower>() += design.transpose().lazyProduct(design);
    T += design.transpose().lazyProduct(y.segment(at, rows));
  }
  const VectorXd coef = A.ldlt().solve(T);
  return {coef, coef.dot(T)};
}

inline VectorXd qr(const Basis& basis, const VectorXd& x, const VectorXd& y) {
  return basis.at(x).householderQr().solve(y);
}

/// A sum of powers for each entry of A and T.
inline VectorXd textbook(int degree, const VectorXd& x, const VectorXd& t) {
  MatrixXd A(degree + 1, degree + 1);
  VectorXd T(degree + 1);
  for (int i = 0; i <= degree; ++i) {
    T[i] = (x.array().pow(i) * t.array()).sum();
    for (int j = 0; j <= degree; ++j) A(i, j) = x.array().pow(i + j).sum();
  }
  return A.colPivHouseholderQr().solve(T);
}

/// One breakpoint, by golden section over hinge fits. It finds only a local minimum.
inline double golden_section(const VectorXd& x, const VectorXd& y) {
  const double ratio = (std::sqrt(5.0) - 1.0) / 2.0;
  const auto explained = [&](double knot) { return normal_equations({1, {knot}}, x, y).explained; };
  double near = x.minCoeff();
  double far = x.maxCoeff();
  double best = far + ratio * (near - far);
  double most = explained(best);
  for (int step = 0; step < kGoldenSteps; ++step) {
    const double trial = near + ratio * (far - near);
    const double found = explained(trial);
    if (found > most) {
      near = best;
      best = trial;
      most = found;
    } else {
      far = near;
      near = trial;
    }
  }
  return best;
}

/// Horner's rule, and hinges of degree 1 or 3. A block at a time, so each step is a vector loop.
inline VectorXd evaluate(const Basis& basis, const VectorXd& coef, const VectorXd& x) {
  VectorXd values(x.size());
  for (Index at = 0; at < x.size(); at += kBlockRows) {
    const Index rows = std::min(kBlockRows, x.size() - at);
    const auto u = x.segment(at, rows).array();
    auto sum = values.segment(at, rows).array();
    sum = coef[basis.degree];
    for (int k = basis.degree - 1; k >= 0; --k) sum = sum * u + coef[k];
    Index column = basis.degree + 1;
    for (const double knot : basis.knots) {
      const auto hinge = (u - knot).max(0.0);
      if (basis.degree == 1) {
        sum += coef[column++] * hinge;
      } else {
        sum += coef[column++] * hinge.cube();
      }
    }
  }
  return values;
}

}  // namespace recipes
