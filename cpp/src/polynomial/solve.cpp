#include "polynomial/solve.hpp"

#include <cmath>
#include <utility>

#include "fit/statistics.hpp"
#include "linalg/finite.hpp"
#include "polynomial/basis.hpp"
#include "polynomial/problem.hpp"
#include "polynomial/ridge.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

/// factor factor^T is the covariance for s = 1: in the curve's basis, and in powers of x.
Uncertainty make_uncertainty(const Polynomial& curve, const WideMatrix& newton_factor,
                             const WideMatrix& power_factor, const Wide& variance) {
  const Eigen::Index terms = power_factor.rows();
  Uncertainty result{{}, std::vector<double>(terms), std::vector<double>(terms * terms)};
  for (Eigen::Index j = 0; j < newton_factor.cols(); ++j) {
    result.components.push_back(std::make_shared<Polynomial>(
        curve.basis(), to_doubles(newton_factor.col(j)), curve.domain()));
  }
  for (Eigen::Index i = 0; i < terms; ++i) {
    for (Eigen::Index j = 0; j <= i; ++j) {
      Wide sum;
      for (Eigen::Index k = 0; k < power_factor.cols(); ++k) {
        if (power_factor(i, k) != 0.0) sum += power_factor(i, k) * power_factor(j, k);
      }
      sum *= variance;
      result.covariance[i * terms + j] = result.covariance[j * terms + i] =
          static_cast<double>(sum);
      if (i == j) result.standard_errors[i] = static_cast<double>(sqrt(sum));
    }
  }
  return result;
}

/// uncertainty(curve, s^2) is called when it is first needed.
template <class MakeUncertainty>
PolynomialFit assemble(const Summary& summary, NewtonBasis basis, const WideVector& newton,
                       const WideVector& powers, const Wide& rss, double edf, double ridge,
                       MakeUncertainty uncertainty) {
  std::vector<double> coef = to_doubles(newton);
  if (!all_finite(coef.data(), coef.size())) {
    refuse("the fitted curve is too large for double precision; scale y down");
  }
  auto curve =
      std::make_shared<const Polynomial>(std::move(basis), std::move(coef), summary.domain);
  const Wide variance =
      summary.weighting == Weighting::sigma ? Wide(1.0) : residual_variance(summary.n, rss, edf);
  return {
      Fit(curve, make_statistics(summary.n, rss, summary.total_squares(), edf, summary.weighting),
          [curve, variance, uncertainty = std::move(uncertainty)] {
            return uncertainty(*curve, variance);
          }),
      to_doubles(powers), ridge};
}

PolynomialFit plain_fit(const Summary& summary, Problem problem) {
  const Eigen::Index free = problem.solution.size();
  WideVector newton(problem.basis.size());
  newton.head(problem.fixed.size()) = problem.fixed;
  newton.tail(free) = problem.solution;
  const WideVector powers = power_coefficients(problem.basis, newton);
  return assemble(summary, std::move(problem.basis), newton, powers, problem.rss,
                  static_cast<double>(free), 0.0,
                  [A = std::move(problem.A)](const Polynomial& curve, const Wide& variance) {
                    WideMatrix factor(curve.basis().size(), A.cols());
                    factor.bottomRows(A.rows()) = invert_upper(cholesky(A));
                    WideMatrix powers(factor.rows(), factor.cols());
                    for (Eigen::Index j = 0; j < factor.cols(); ++j) {
                      powers.col(j) = power_coefficients(curve.basis(), factor.col(j));
                    }
                    return make_uncertainty(curve, factor, powers, variance);
                  });
}

PolynomialFit ridge_fit(const Summary& summary, const Problem& problem, int degree, double ridge) {
  RidgeSolution solved = solve_ridge(problem, degree, ridge);
  return assemble(
      summary, std::move(solved.basis), solved.newton, solved.powers, solved.rss, solved.edf, ridge,
      [factor = std::move(solved.newton_factor), powers = std::move(solved.power_factor)](
          const Polynomial& curve, const Wide& variance) {
        return make_uncertainty(curve, factor, powers, variance);
      });
}

}  // namespace

void check_options(const PolynomialOptions& options, int degree) {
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

PolynomialFit solve_summary(const Summary& summary, int degree, const PolynomialOptions& options) {
  Problem problem = constrain(summary, distinct(options.through), degree);
  if (options.choose_degree) {
    choose_degree(problem, summary);
    return plain_fit(summary, std::move(problem));
  }
  const Eigen::Index free = degree + 1 - problem.fixed.size();
  if (options.ridge > 0.0 && free > 0) return ridge_fit(summary, problem, degree, options.ridge);
  if (problem.solution.size() < free) {
    refuse("degree ", degree, " needs at least ", free, " distinct x values",
           options.through.empty() ? "" : " besides those of through", ", got ",
           problem.solution.size(), "; lower the degree or set ridge > 0");
  }
  return plain_fit(summary, std::move(problem));
}

}  // namespace fastcurve::core
