#include "models/polynomial/solve.hpp"

#include <cmath>
#include <utility>

#include "curve/newton_basis.hpp"
#include "inference/statistics.hpp"
#include "linalg/finite.hpp"
#include "models/polynomial/degree.hpp"
#include "models/polynomial/ridge.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

Uncertainty make_uncertainty(const Polynomial& curve, const CovarianceFactors& factors,
                             const Wide& variance) {
  const WideMatrix& powers = factors.powers;
  const Eigen::Index terms = powers.rows();
  Uncertainty result{{}, std::vector<double>(terms), std::vector<double>(terms * terms)};
  for (Eigen::Index j = 0; j < factors.newton.cols(); ++j) {
    result.components.push_back(std::make_shared<Polynomial>(
        curve.basis(), to_doubles(factors.newton.col(j)), curve.domain()));
  }
  // Scaled to near 1, the rows give each covariance to within rounding of its two standard errors.
  Eigen::MatrixXd rows(powers.cols(), terms);
  Eigen::VectorXi exponents(terms);
  for (Eigen::Index i = 0; i < terms; ++i) {
    exponents[i] = largest_exponent(powers.cols(), [&](Eigen::Index k) { return powers(i, k); });
    for (Eigen::Index k = 0; k < powers.cols(); ++k) {
      rows(k, i) = static_cast<double>(ldexp(powers(i, k), -exponents[i]));
    }
    for (Eigen::Index j = 0; j <= i; ++j) {
      const Wide entry =
          ldexp(variance * rows.col(i).dot(rows.col(j)), exponents[i] + exponents[j]);
      result.covariance[i * terms + j] = result.covariance[j * terms + i] =
          static_cast<double>(entry);
      if (i == j) result.standard_errors[i] = static_cast<double>(sqrt(entry));
    }
  }
  result.loadings.assign(rows.data(), rows.data() + rows.size());
  return result;
}

Solution solve_plain(Problem problem) {
  const Eigen::Index free = problem.solution.size();
  WideVector newton(problem.basis.size());
  newton.head(problem.fixed.size()) = problem.fixed;
  newton.tail(free) = problem.solution;
  WideVector powers = power_coefficients(problem.basis, newton);
  auto factors = [A = std::move(problem.A)](const NewtonBasis& basis) {
    CovarianceFactors result{WideMatrix(basis.size(), A.cols()),
                             WideMatrix(basis.size(), A.cols())};
    result.newton.bottomRows(A.rows()) = invert_upper(cholesky(A));
    result.powers = product(in_powers(basis), result.newton);
    return result;
  };
  return {std::move(problem.basis),  std::move(newton), std::move(powers), problem.rss,
          static_cast<double>(free), std::move(factors)};
}

/// The polynomial through several fixed points can be huge at a far x, where the free terms must
/// then cancel it. In Leja order, the same nodes give a form that does not cancel.
void reorder(Solution& solution, const std::vector<double>& x) {
  Points nodes{x, x, std::vector(x.size(), 1.0)};
  nodes.w[0] = 2.0;  // stays first
  nodes = leja_points(nodes, solution.basis.size());
  if (static_cast<int>(nodes.size()) < solution.basis.size()) return;
  NewtonBasis basis = newton_basis(nodes.x);
  const WideMatrix change = in_newton(solution.basis, basis, nodes.x);
  solution.newton = product(change, solution.newton);
  solution.factors = [change, old = solution.basis,
                      factors = solution.factors](const NewtonBasis&) {
    CovarianceFactors result = factors(old);
    result.newton = product(change, result.newton);
    return result;
  };
  solution.basis = std::move(basis);
}

PolynomialFit to_fit(const Summary& summary, const Wide& total_squares, Solution solution,
                     double ridge) {
  std::vector<double> coef = to_doubles(solution.newton);
  if (!all_finite(coef.data(), coef.size())) {
    refuse<Undetermined>("the fitted curve is too large for double precision; scale y down");
  }
  auto curve = std::make_shared<const Polynomial>(std::move(solution.basis), std::move(coef),
                                                  summary.domain);
  const Wide variance = summary.weighting == Weighting::sigma
                            ? Wide(1.0)
                            : residual_variance(summary.n, solution.rss, solution.edf);
  auto uncertainty = [curve, variance, factors = std::move(solution.factors)] {
    return make_uncertainty(*curve, factors(curve->basis()), variance);
  };
  return {
      Fit(curve,
          make_statistics(summary.n, solution.rss, total_squares, solution.edf, summary.weighting),
          std::move(uncertainty)),
      to_doubles(solution.powers), ridge};
}

}  // namespace

void check_options(const PolynomialOptions& options, int degree) {
  check_fit_options(options);
  if (!(options.ridge >= 0.0 && std::isfinite(options.ridge))) {
    refuse("ridge (lambda) must be finite and not negative, got ", options.ridge);
  }
  if (options.choose_degree && options.ridge > 0.0) {
    refuse("degree=\"auto\" does not combine with ridge; give a degree or leave ridge at 0");
  }
  const std::size_t count = distinct(options.through).size();
  if (count > static_cast<std::size_t>(degree) + 1) {
    refuse("a polynomial of degree ", degree, " can pass through at most ", degree + 1,
           " points, but through has ", count);
  }
}

PolynomialFit solve_summary(const Summary& summary, int degree, const PolynomialOptions& options,
                            const ResidualCells* residuals) {
  Problem problem = constrain(summary, distinct(options.through), degree);
  const Wide total_squares = summary.total_squares();
  if (options.choose_degree) {
    choose_degree(problem, summary, total_squares, residuals, options.noise);
    degree = problem.basis.size() - 1;
  }
  const Eigen::Index free = degree + 1 - problem.fixed.size();
  if (options.ridge == 0.0 && problem.solution.size() < free) {
    refuse<Undetermined>("degree ", degree, " needs at least ", free, " distinct x values",
                         options.through.empty() ? "" : " besides those of through", ", got ",
                         problem.solution.size(), "; lower the degree or set ridge > 0");
  }
  const std::vector<double> to_reorder =
      problem.fixed.size() > 1 ? problem.nodes : std::vector<double>();
  Solution solution = options.ridge > 0.0 && free > 0 ? solve_ridge(problem, degree, options.ridge)
                                                      : solve_plain(std::move(problem));
  if (!to_reorder.empty()) reorder(solution, to_reorder);
  return to_fit(summary, total_squares, std::move(solution), options.ridge);
}

}  // namespace fastcurve::core
