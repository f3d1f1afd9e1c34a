#include "polynomial/solve.hpp"

#include <utility>

#include "fit/statistics.hpp"
#include "linalg/qr.hpp"
#include "polynomial/basis.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Far from zero, eliminating the penalty rows costs up to half a digit per degree of Wide's 32.
// Above this degree a second solve, rounded differently, must agree to this tolerance.
constexpr int kSurelyAccurateRidgeDegree = 30;
constexpr double kRidgeAgreement = 1e-12;
// A sum in Wide that cancels by less than this still gives a full double.
constexpr double kHarmlessCancellation = 1e12;

struct Solution {
  NewtonBasis basis;
  WideVector newton;  // the coefficients in `basis`
  WideVector powers;
  Wide rss;
  double edf;
};

/// The residual sum of squares of the best constant.
Wide total_squares(const Summary& summary) {
  const WideVector& b = summary.solution;
  Wide energy;  // of the curve less its constant term
  Wide overlap;
  for (Eigen::Index j = 1; j < b.size(); ++j) {
    Wide row;
    for (Eigen::Index i = 1; i < j; ++i) row += summary.A(i, j) * b[i];
    energy += (row + row + summary.A(j, j) * b[j]) * b[j];
    overlap += summary.A(0, j) * b[j];
  }
  return summary.rss + energy - overlap * overlap / summary.A(0, 0);
}

Solution solve_plain(const Summary& summary) {
  return {summary.basis, summary.solution, power_coefficients(summary.basis, summary.solution),
          summary.rss, static_cast<double>(summary.basis.size())};
}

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
    if (size < abs(sum) * kHarmlessCancellation) by_qr[j] = sum;
  }
  return by_qr;
}

// With A = R^T R and C taking the basis to powers, this is least squares on [R; sqrt(ridge) C].
Solution solve_ridge(const Summary& summary, int degree, double ridge) {
  // If the data has fewer distinct x than coefficients, the further basis functions are powers of x
  // times the one that vanishes on all of it.
  const int terms = degree + 1;
  const int known = summary.basis.size();
  std::vector<double> nodes = summary.nodes.x;
  nodes.resize(terms, 0.0);
  NewtonBasis basis = newton_basis(nodes);

  const WideMatrix R = cholesky(summary.A);
  const WideMatrix C = in_powers(basis);
  const Wide root = sqrt(Wide(ridge));
  WideMatrix stacked(known + terms, terms);
  stacked.topLeftCorner(known, known) = R;
  stacked.bottomRows(terms) = C * root;
  WideVector target(known + terms);
  target.head(known) = product(R, summary.solution);
  LeastSquaresSolution solved = solve_least_squares(stacked, target);

  if (degree > kSurelyAccurateRidgeDegree) {
    const Wide factor = sqrt(Wide(3.0));
    const WideVector change = solve_least_squares(stacked * factor, target * factor).x - solved.x;
    if (change.head(known).norm() > solved.x.head(known).norm() * kRidgeAgreement) {
      refuse("a ridge fit of degree ", degree, " to x this far from zero cannot be computed ",
             "accurately; lower the degree, or centre and scale x");
    }
  }
  const WideVector misfit = solved.residual.head(known);
  WideVector powers = to_powers(C, solved.x, solved.residual.tail(terms) / -root);
  return {std::move(basis), std::move(solved.x), std::move(powers),
          summary.rss + dot(misfit, misfit),
          static_cast<double>(solved.q.topRows(known).squaredNorm())};
}

}  // namespace

PolynomialFit solve(const Summary& summary, int degree, double ridge) {
  if (ridge == 0.0 && summary.basis.size() <= degree) {
    refuse("degree ", degree, " needs at least ", degree + 1, " distinct x values, got ",
           summary.basis.size(), "; lower the degree or set ridge > 0");
  }
  Solution solution = ridge == 0.0 ? solve_plain(summary) : solve_ridge(summary, degree, ridge);
  return {std::make_shared<Polynomial>(std::move(solution.basis), to_doubles(solution.newton),
                                       summary.domain),
          make_statistics(summary.n, solution.rss, total_squares(summary), solution.edf,
                          summary.weighting),
          to_doubles(solution.powers), ridge};
}

}  // namespace fastcurve::core
