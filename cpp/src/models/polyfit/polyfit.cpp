#include "fastcurve/core/polyfit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "fastcurve/core/curve_fitting.hpp"
#include "linalg/scaling.hpp"
#include "models/lanes/polynomials.hpp"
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
// Many series are fitted in parts, whose results stay in cache and between which Ctrl-C is heard.
constexpr std::size_t kPartSeries = 4096;
constexpr std::size_t kPartPoints = std::size_t{1} << 24U;
constexpr double kNanosecondsPerPoint = 1.0;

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

/// In NumPy's order, of descending powers.
void write_coef(const double* ascending, std::size_t terms, double* coef) {
  for (std::size_t k = 0; k < terms; ++k) {
    if (!std::isfinite(ascending[k])) refuse("the coefficients overflow");
    coef[terms - 1 - k] = ascending[k];
  }
}

/// On this thread, and without a Batch, whose statistics would cost as much as a short fit.
void fit_part(const PolynomialModel& model, const Series& series, double* coef, double* rss) {
  const SeriesReader reader(series);
  const std::size_t terms = model.degree() + 1;
  const std::unique_ptr<PolynomialLanes> lanes = PolynomialLanes::make(model, reader);
  Arena arena;
  if (lanes) lanes->fit_blocks(reader, 0, reader.block_count(), arena, [](const Block&) {});
  const double* table = lanes ? lanes->parameters().get() : nullptr;
  for (std::size_t s = 0; s < reader.size(); ++s) {
    if (lanes && lanes->has_fit(s)) {
      write_coef(table + s * terms, terms, coef + s * terms);
      rss[s] = lanes->rss(s);
      continue;
    }
    poll_interrupt();
    const std::shared_ptr<Fit> alone = model.least_squares(reader.at(s));
    write_coef(alone->parameters().data(), terms, coef + s * terms);
    rss[s] = alone->statistics().rss;
  }
}

void fit_all_series(const Data& first, const PolyfitProblem& problem, double* coef, double* rss) {
  PolynomialOptions textbook;
  textbook.noise = NoiseMode::independent;
  const PolynomialModel model(problem.degree, textbook);
  const std::size_t points = problem.series * first.x.size;
  const int threads = threads_for(kNanosecondsPerPoint * static_cast<double>(points));
  const std::size_t each =
      std::max(problem.series / kPartSeries, points / kPartPoints) / threads + 1;
  const std::size_t parts = std::min(problem.series, each * threads);
  parallel_for(parts, threads, [&](std::size_t part) {
    poll_interrupt();
    const std::size_t begin = problem.series * part / parts;
    Series series{first, {{problem.series * (part + 1) / parts - begin, 0, problem.y_step, 0, 0}}};
    series.data.y = moved(first.y, problem.y_step, begin);
    fit_part(model, series, coef + begin * (problem.degree + 1), rss + begin);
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

  if (problem.series == 1) {
    write_coef(first.coef().data(), first.coef().size(), coef);
    *rss = first.statistics().rss;
  } else {
    fit_all_series(data, problem, coef, rss);
  }
}

}  // namespace fastcurve::core
