#include "spline/result.hpp"

#include <cfloat>
#include <cmath>
#include <memory>
#include <utility>

#include "fit/statistics.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

/// On each cell, component k combines the B-splines by column k of their covariance's factor.
Uncertainty uncertainty_of(const SplineBasis& basis, const Band& combined, int weight_exponent) {
  std::vector<BandBlock> factors(basis.size());
  combined.covariance_factors([&](std::size_t j, const BandBlock& factor) { factors[j] = factor; });
  const auto unit = static_cast<double>(sqrt(ldexp(Wide(1.0), -weight_exponent)));
  Uncertainty result;
  for (int k = 0; k <= basis.degree; ++k) {
    Pieces pieces = basis.pieces([&](std::size_t cell) {
      BandRow column{};
      for (int j = 0; j <= k; ++j) column[j] = factors[cell][j][k] * unit;
      return column;
    });
    result.components.push_back(
        std::make_shared<PiecewisePolynomial>(std::move(pieces), basis.domain()));
  }
  return result;
}

/// How far rounding may move the curve's values at the data.
double evaluation_noise(const CellData& data, const Pieces& pieces) {
  const int degree = pieces.degree;
  double largest = 0.0;
  for (std::size_t c = 0, piece = 1; c < data.cells.size(); ++c) {
    const double edge = data.cells.edges()[c];
    if (edge == pieces.origins[piece + 1]) ++piece;
    const Equation means = data.factors.equation(c * (degree + 1));  // of the powers of t
    const double mean_x = edge - pieces.origins[piece] + means.a[1] / data.cells.scale(c);
    double size = 0.0;
    for (int k = degree; k >= 0; --k) {
      size = size * mean_x * pieces.scale + std::abs(pieces.coef[piece * (degree + 1) + k]);
    }
    if (!data.is_empty(c)) largest = std::max(largest, size);
  }
  return largest * DBL_EPSILON;
}

/// Detail within tight clusters of x can call for swings between them that drown it in rounding.
void refuse_if_lost(const CellData& data, const SplineProblem& problem,
                    const SplineSolution& solution, const Pieces& pieces) {
  // Rounding may reach the sixth digit of y, which is scaled to about 1, or 1% of the residuals.
  const double harmless = 1e-6 + 1e-2 * std::sqrt(solution.rss / data.weight);
  // The rotations give the minimum without the coefficients, which must then attain it.
  const double minimum = problem.data().leftover + solution.combined.leftover;
  if (std::isfinite(solution.edf) && solution.rss <= minimum + data.weight * harmless * harmless &&
      evaluation_noise(data, pieces) <= harmless) {
    return;
  }
  refuse(
      "the spacing of x or the weights span too many orders of magnitude for this spline in "
      "double precision; lower the degree, smooth more, drop far outliers in x, or limit the "
      "weights");
}

/// With the line put back, and in the units of y.
Pieces restored(Pieces pieces, const SplineBasis& basis, const CellData& data,
                const CellUnits& units) {
  double* piece = pieces.coef.data();
  for (const double origin : pieces.origins) {
    piece[0] += data.offset + data.slope * ((origin - basis.knots.front()) * pieces.scale);
    piece[1] += data.slope;
    for (int k = 0; k <= basis.degree; ++k) piece[k] /= units.y_scale;
    piece[0] += units.level;
    piece += basis.degree + 1;
  }
  return pieces;
}

/// A line's coefficients are its values at the mean of each B-spline's inner knots.
std::vector<double> coef_of(const SplineBasis& basis, std::vector<double> coef,
                            const CellData& data, const CellUnits& units) {
  coef.resize(basis.size());
  const double scale = basis.scale();
  for (std::size_t j = 0; j < coef.size(); ++j) {
    double sum = 0.0;
    for (int i = 1; i <= basis.degree; ++i) sum += (basis.padded(j + i) - basis.knots[0]) * scale;
    const double line = data.offset + data.slope * (sum / basis.degree);
    coef[j] = (coef[j] + line) / units.y_scale + units.level;
  }
  return coef;
}

}  // namespace

int smoothing_exponent(const SplineBasis& basis, const CellUnits& units) {
  return units.weight_exponent - (2 * penalty_order(basis.degree) - 1) * exponent_of(basis.scale());
}

SplineFit make_fit(const SplineSource& source, const CellData& data, const SplineProblem& problem,
                   SplineSolution solution, const SplineOptions& options) {
  const SplineBasis& basis = problem.basis();
  const CellUnits units = source.survey.units();
  Pieces pieces = basis.pieces([&](std::size_t cell) {
    BandRow local{};
    std::copy_n(solution.coef.data() + cell, basis.degree + 1, local.begin());
    return local;
  });
  refuse_if_lost(data, problem, solution, pieces);
  const int exponent = units.weight_exponent - 2 * exponent_of(units.y_scale);
  const Statistics statistics = make_statistics(
      source.survey.n, ldexp(Wide(solution.rss), exponent), ldexp(Wide(data.total), exponent),
      std::min(solution.edf, data.n), source.weighting);
  Fit fit(std::make_shared<PiecewisePolynomial>(restored(std::move(pieces), basis, data, units),
                                                basis.domain()),
          statistics, [basis, band = std::move(solution.combined), units] {
            return uncertainty_of(basis, band, units.weight_exponent);
          });
  return {std::move(fit), basis.knots, coef_of(basis, solution.coef, data, units),
          options.smoothing.value_or(solution.lambda),
          options.smoothing ? 0 : smoothing_exponent(basis, units)};
}

}  // namespace fastcurve::core
