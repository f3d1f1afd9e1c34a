#include "models/spline/rounding.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/scaling.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// The bound on rounding, which is some ten times its usual size, may reach these shares of the
// largest y, which is scaled to about 1, of the usual y and of the residuals.
constexpr double kHarmlessShareOfY = 1e-6;
constexpr double kHarmlessShareOfUsualY = 1e-3;
constexpr double kHarmlessShareOfResiduals = 0.05;
// The solver can mistake rounding for a column of data, and fit it with a huge coefficient. That
// shows as rounding of about one standard error of the curve.
constexpr double kHarmlessShareOfError = 0.3;
// The share by which the coefficients may miss the least residual sum of squares.
constexpr double kMostExcess = 1e-4;

/// How far into a cell its rows lie, in t: the root of their highest moment.
double depth_of_rows(const Band& factors, std::size_t cell) {
  const int degree = factors.width() - 1;
  const std::size_t first = cell * factors.width();
  return std::pow(factors.diagonal(first + degree) / factors.weight(first), 0.5 / degree);
}

/// The sum of the sizes of the terms that make up the spline at x, in this cell between knots.
double size_of_terms(const SplineBasis& basis, const std::vector<double>& coef, std::size_t cell,
                     double distance) {
  const BandBlock terms = basis.taylor(cell, basis.knots[cell], distance);
  double size = 0.0;
  for (int j = 0; j <= basis.degree; ++j) {
    for (int k = 0; k <= basis.degree; ++k) size += std::abs(terms[j][k] * coef[cell + j]);
  }
  return size;
}

}  // namespace

void refuse_as_lost() {
  refuse<Undetermined>(
      "the spacing of x or the weights span too many orders of magnitude for this spline in "
      "double precision; lower the degree, smooth more, drop far outliers in x, or limit the "
      "weights");
}

std::optional<double> rounding_of(const CellData& data, const SplineProblem& problem,
                                  const SplineSolution& solution) {
  const SplineBasis& basis = problem.basis();
  const double of_residuals =
      std::sqrt(solution.rss / data.weight) *
      std::min(kHarmlessShareOfResiduals, kHarmlessShareOfError * std::sqrt(solution.edf / data.n));
  const double at_any_row = of_residuals + kHarmlessShareOfY;
  // The largest y may be that of a light row, which must not set the standard for the others.
  const double usual_y = std::sqrt(data.total / data.weight) + std::abs(data.mean);
  const double on_average =
      of_residuals + std::min(kHarmlessShareOfY, kHarmlessShareOfUsualY * usual_y);
  const double harmless = data.weight * on_average * on_average + data.rounding;

  // In powers, the B-splines of a cell have terms of at most 3^degree in all. That usually settles
  // it.
  double largest = 0.0;
  for (const double value : solution.coef) largest = std::max(largest, std::abs(value));
  largest = kEpsilon * (std::pow(3.0, basis.degree) * largest + std::abs(data.offset) +
                        2 * std::abs(data.slope));
  double squares = data.weight * largest * largest;
  const auto measure = [&](std::size_t c, std::size_t cell) {
    const double edge = data.place(c);
    const double depth =
        data.is_point(c) ? 0.0 : depth_of_rows(data.factors, c) / data.cells.scale(c);
    const double size =
        size_of_terms(basis, solution.coef, cell, (edge - basis.knots[cell]) + depth) +
        std::abs(data.offset) +
        std::abs(data.slope) * (((edge - basis.knots.front()) + depth) * basis.scale());
    const double rounding = kEpsilon * size;
    squares += data.factors.weight(c * data.factors.width()) * rounding * rounding;
    largest = std::max(largest, rounding);
  };
  if (!(largest <= on_average && squares <= kUnseenShareOfRss * solution.rss)) {
    largest = squares = 0.0;
    data.for_each_cell(basis, measure);
  }
  // The rotations give the minimum without the coefficients, which must then attain it.
  const double minimum = problem.data().leftover + solution.combined.leftover;
  if (!(largest <= at_any_row && squares <= harmless && std::isfinite(solution.edf) &&
        solution.rss * (1.0 - kMostExcess) <= minimum + harmless)) {
    return std::nullopt;
  }
  return squares;
}

}  // namespace fastcurve::core
