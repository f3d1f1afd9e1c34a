// With A = R^T R and C taking the basis to powers, ridge is least squares on [R; sqrt(ridge) C]: by
// its normal equations where they prove accurate, and otherwise by QR.
#include "models/polynomial/ridge.hpp"

#include <optional>
#include <utility>

#include "curve/newton_basis.hpp"
#include "linalg/qr.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Far from zero, eliminating the penalty rows costs up to half a digit per degree of Wide's 32.
// Above this degree a second solve, rounded differently, must agree to this tolerance.
constexpr int kSurelyAccurateDegree = 30;
constexpr double kAgreement = 1e-12;
// A sum in Wide that cancels by less than this still gives a full double.
constexpr double kHarmlessCancellation = 1e12;
// Normal equations err by their condition times 1e-31. Up to this, a full double is left,
constexpr double kMostNormalCondition = 1e14;
// and a coefficient keeps 14 digits if it is this share of the whole solution, times the condition.
constexpr double kLeastCoefShare = 1e-17;

/// C b, except for the entries whose sums cancel, which come from `by_qr`. Far from zero the
/// penalty forces the low powers to nearly nothing, and only QR finds them without that
/// subtraction.
WideVector to_powers(const WideMatrix& C, const WideVector& b, WideVector by_qr) {
  for (Eigen::Index j = 0; j < C.rows(); ++j) {
    Wide sum;
    Wide size;
    for (Eigen::Index k = j; k < C.cols(); ++k) {
      const Wide term = C(j, k) * b[k];
      sum += term;
      size += abs(term);
    }
    if (size <= abs(sum) * kHarmlessCancellation) by_qr[j] = sum;
  }
  return by_qr;
}

/// Solves (A + ridge C^T C) b = A solution by Cholesky, for a problem with nothing fixed.
std::optional<Solution> by_normal_equations(const Problem& problem, const NewtonBasis& basis,
                                            const WideMatrix& C, double ridge) {
  const Eigen::Index terms = C.rows();
  const Eigen::Index known = problem.A.rows();
  WideMatrix penalised(terms, terms);  // its upper half
  for (Eigen::Index k = 0; k < terms; ++k) {
    for (Eigen::Index j = 0; j <= k; ++j) {
      Wide sum;
      for (Eigen::Index i = 0; i <= j; ++i) sum.add_product(C(i, j), C(i, k));
      if (k < known) penalised(j, k) = problem.A(j, k);
      penalised(j, k).add_product(sum, ridge);
    }
  }
  WideMatrix F = invert_upper(cholesky(penalised));

  const WideVector T = product(problem.A, problem.solution);
  WideVector newton(terms);
  Wide size;               // b^T (A + ridge C^T C) b
  Wide edf;                // the trace of A F F^T
  double condition = 0.0;  // at a unit diagonal, within a factor of `terms`
  for (Eigen::Index k = 0; k < terms; ++k) {
    Wide z;
    for (Eigen::Index j = 0; j <= k && j < known; ++j) z.add_product(F(j, k), T[j]);
    for (Eigen::Index j = 0; j <= k; ++j) {
      newton[j].add_product(F(j, k), z);
      Wide inverse;
      for (Eigen::Index i = k; i < terms; ++i) inverse.add_product(F(j, i), F(k, i));
      if (k < known) edf.add_product(j < k ? ldexp(inverse, 1) : inverse, problem.A(j, k));
      if (j == k) condition += static_cast<double>(inverse * penalised(k, k));
    }
    size.add_product(z, z);
  }
  if (!(condition <= kMostNormalCondition)) return std::nullopt;  // NaN if a pivot was lost

  WideVector powers = product(C, newton);
  const double share = condition * kLeastCoefShare;
  const Wide least_square = size * (share * share) / ridge;
  for (const Wide& coef : powers) {
    if (coef * coef < least_square) return std::nullopt;
  }
  // The misfit is the penalty's pull, so it is a small difference where the penalty is weak.
  const WideVector miss = newton.head(known) - problem.solution;
  const Wide rss = problem.rss + dot(miss, product(problem.A, miss));
  if (rss < size * (share * share)) return std::nullopt;
  auto factors = [C, F = std::move(F)](const NewtonBasis&) {
    return CovarianceFactors{F, product(C, F)};
  };
  return Solution{basis, std::move(newton),        std::move(powers),
                  rss,   static_cast<double>(edf), std::move(factors)};
}

}  // namespace

Solution solve_ridge(const Problem& problem, int degree, double ridge) {
  const int terms = degree + 1;
  const Eigen::Index fixed = problem.fixed.size();
  const Eigen::Index free = terms - fixed;
  const Eigen::Index known = problem.A.rows();
  // If the data has too few distinct x, the further basis functions are powers of x times the one
  // that vanishes on all of it.
  std::vector<double> nodes = problem.nodes;
  nodes.resize(terms, 0.0);
  NewtonBasis basis = newton_basis(nodes);
  std::copy(problem.basis.scales.begin(), problem.basis.scales.end(), basis.scales.begin());

  const WideMatrix C = in_powers(basis);
  if (fixed == 0 && degree <= kSurelyAccurateDegree) {
    if (auto solution = by_normal_equations(problem, basis, C, ridge)) return std::move(*solution);
  }

  const WideMatrix R = cholesky(problem.A);
  const Wide root = sqrt(Wide(ridge));
  WideMatrix stacked(known + terms, free);
  stacked.topLeftCorner(known, known) = R;
  stacked.bottomRows(terms) = C.rightCols(free) * root;
  WideVector target(known + terms);
  target.head(known) = product(R, problem.solution);
  target.tail(terms) = product(C.leftCols(fixed), problem.fixed) * -root;
  const LeastSquaresSolution solved = solve_least_squares(stacked, target);

  if (degree > kSurelyAccurateDegree) {
    const Wide factor = sqrt(Wide(3.0));
    const WideVector change = solve_least_squares(stacked * factor, target * factor).x - solved.x;
    if (change.head(known).norm() > solved.x.head(known).norm() * kAgreement) {
      refuse<Undetermined>("a ridge fit of degree ", degree,
                           " to x this far from zero cannot be computed ",
                           "accurately; lower the degree, or centre and scale x");
    }
  }

  const WideVector misfit = solved.residual.head(known);
  WideVector newton(terms);
  newton.head(fixed) = problem.fixed;
  newton.tail(free) = solved.x;
  const Wide inverse_root = 1.0 / root;
  WideVector powers = to_powers(C, newton, solved.residual.tail(terms) * -inverse_root);
  auto factors = [C, factor = solved.factor,
                  q = WideMatrix(solved.q.bottomRows(terms) * inverse_root)](const NewtonBasis&) {
    CovarianceFactors result{WideMatrix(q.rows(), q.cols()), q};
    result.newton.bottomRows(factor.rows()) = factor;
    for (Eigen::Index j = 0; j < q.cols(); ++j)
      result.powers.col(j) = to_powers(C, result.newton.col(j), q.col(j));
    return result;
  };
  return {std::move(basis),
          std::move(newton),
          std::move(powers),
          problem.rss + dot(misfit, misfit),
          static_cast<double>(solved.q.topRows(known).squaredNorm()),
          std::move(factors)};
}

}  // namespace fastcurve::core
