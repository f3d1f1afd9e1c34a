#include "fastcurve/core/polyfit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "fastcurve/core/batch.hpp"
#include "fastcurve/core/curve_fitting.hpp"
#include "linalg/finite.hpp"
#include "linalg/scaling.hpp"
#include "rows/column.hpp"
#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

// Rounded power coefficients must hold any curve on this x to six digits.
constexpr double kMostPowerError = 1e-6;
// NumPy warns when n eps times the condition of its matrix reaches 1. `cancellation` only estimates
// that condition, so it must stay below by this factor.
constexpr double kRankMargin = 1e-2;
// NumPy sums the squares of the powers of x, which must stay well within range.
constexpr double kLargestPower = 1e140;
constexpr double kNanosecondsPerResult = 10.0;

/// Uninitialised, so that pages which are never written cost nothing.
template <class T>
std::unique_ptr<T[]> scratch(std::size_t size) {
  return std::unique_ptr<T[]>(new T[size]);
}

/// How much larger than a curve on this x its terms in powers of x can be. Each Newton polynomial
/// is of order 1 on the data, and its terms sum to at most prod (|x| + |node|) scale.
double cancellation(const NewtonBasis& basis, double reach) {
  double terms = 1.0;
  double largest = 1.0;
  for (std::size_t k = 0; k < basis.nodes.size(); ++k) {
    terms *= (reach + std::abs(basis.nodes[k])) * basis.scales[k];
    largest = std::max(largest, terms);
  }
  return largest;
}

void check_conditioning(const PolynomialFit& fit, std::size_t n) {
  const Interval domain = fit.curve()->domain();
  const double reach = std::max(-domain.lower, domain.upper);
  const double power = std::pow(reach, fit.degree());
  const double error = kEpsilon * cancellation(fit.polynomial().basis(), reach);
  if (!(error <= std::min(kMostPowerError, kRankMargin / static_cast<double>(n))) ||
      power > kLargestPower || power < 1.0 / kLargestPower) {
    refuse("coefficients in powers of x cannot hold this curve");
  }
}

/// In NumPy, a weight of zero does not hide a NaN.
void check_row(const PolyfitProblem& problem, std::size_t row) {
  bool finite = std::isfinite(entry(problem.x, row));
  Column y = problem.y;
  for (std::size_t s = 0; s < problem.series; ++s) {
    y.data = static_cast<const char*>(problem.y.data) + problem.y_step * std::ptrdiff_t(s);
    finite = finite && std::isfinite(entry(y, row));
  }
  if (!finite) refuse("x and y must be finite, also at index ", row, " where w is 0");
}

std::unique_ptr<double[]> squared_weights(const PolyfitProblem& problem) {
  const std::size_t n = problem.x.size;
  if (problem.w->size != n || problem.y.size != n) refuse("x, y and w must have the same length");
  auto squares = scratch<double>(n);
  const double* w = read(*problem.w, 0, n, squares.get());
  for (std::size_t i = 0; i < n; ++i) {
    if (w[i] * w[i] < std::numeric_limits<double>::min()) {
      if (w[i] != 0.0) refuse("w is too small to square, got ", w[i], " at index ", i);
      check_row(problem, i);
    }
    squares[i] = w[i] * w[i];
  }
  return squares;
}

void fit_all_series(const Data& first, const PolyfitProblem& problem, double* coef, double* rss) {
  PolynomialOptions textbook;
  textbook.noise = NoiseMode::independent;
  const Batch batch = fit_batch(PolynomialModel(problem.degree, textbook),
                                {first, {{problem.series, 0, problem.y_step, 0, 0}}});
  const std::size_t terms = problem.degree + 1;
  const auto table = batch.parameters();
  for_each_run(problem.series, kNanosecondsPerResult, [&](std::size_t begin, std::size_t end) {
    std::copy(table.get() + begin * terms, table.get() + end * terms, coef + begin * terms);
    for (std::size_t s = begin; s < end; ++s) rss[s] = batch.statistics(s).rss;
  });
}

/// The inverse of A: the covariance, had the weights been known to be 1 / sigma^2.
std::vector<double> inverse_gram(const CurveFitting& fitting) {
  std::optional<SummaryState> state = fitting.state();
  if (state) state->weighting = Weighting::sigma;
  return CurveFitting(fitting.degree(), state, nullptr).solve().uncertainty().covariance;
}

}  // namespace

void polyfit(const PolyfitProblem& problem, double* coef, double* rss,
             double* unscaled_covariance) {
  if (problem.series == 0) refuse("y has no columns");
  CurveFitting fitting(problem.degree);
  Data data(problem.x, problem.y);
  std::unique_ptr<double[]> weights;
  if (problem.w != nullptr) {
    weights = squared_weights(problem);
    data.weighting = Weighting::weights;
    data.w = {weights.get(), problem.x.size};
  }

  // The conditioning and the covariance depend on x and w alone, so one series tells them.
  fitting.MAP(data);
  const PolynomialFit& first = *fitting.fit();
  check_conditioning(first, problem.x.size);
  if (unscaled_covariance != nullptr) {
    const std::vector<double> ascending = inverse_gram(fitting);
    std::reverse_copy(ascending.begin(), ascending.end(), unscaled_covariance);
  }

  const std::size_t terms = first.coef().size();
  if (problem.series == 1) {
    std::copy_n(first.coef().data(), terms, coef);
    *rss = first.statistics().rss;
  } else {
    fit_all_series(data, problem, coef, rss);
  }
  for_each_run(problem.series, static_cast<double>(terms), [&](std::size_t begin, std::size_t end) {
    if (!all_finite(coef + begin * terms, (end - begin) * terms))
      refuse("the coefficients overflow");
    for (std::size_t s = begin; s < end; ++s)
      std::reverse(coef + s * terms, coef + (s + 1) * terms);
  });
}

}  // namespace fastcurve::core
