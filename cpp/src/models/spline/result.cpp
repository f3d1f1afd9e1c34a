#include "models/spline/result.hpp"

#include <cmath>
#include <memory>
#include <utility>

#include "inference/level.hpp"
#include "inference/statistics.hpp"
#include "models/spline/penalty.hpp"
#include "models/spline/rounding.hpp"
#include "models/spline/shapes/shapes.hpp"

namespace fastcurve::core {
namespace {

/// A curve that has followed correlated noise leaves no trace of it in the residuals, so its errors
/// come from the noise as it was read before the fit.
Fit with_suspected_noise(const Fit& fit, const FineNoise& fine) {
  const Statistics& statistics = fit.statistics();
  const double places = static_cast<double>(statistics.n) / fine.rows_per_x;
  const auto ratio = static_cast<double>(sqrt(fine.variance) / statistics.residual_std);
  if (!(statistics.residual_std > 0.0 && ratio < HUGE_VAL)) return fit;
  const double scale = std::max(1.0, ratio);
  const auto level = fine.level ? fine.level : held_line({fit.curve()->domain().lower}, {1.0});
  NoiseModel noise;
  noise.correlation = fine.suspected.inflation(2.0) - 1.0;
  noise.uneven = fine.level != nullptr;
  noise.level = scaled_line(*level, scale);
  const double inflation =
      fine.excess * fine.suspected.inflation(std::max(1.0, places / statistics.edf));
  noise.gain = scaled_line(*level, scale * std::sqrt(inflation));
  noise.freedom = std::max(1.0, places / fine.suspected.inflation(places));
  return fit.settled([fit, noise] {
    Uncertainty result = fit.uncertainty();
    result.noise = noise;
    return result;
  });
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

}  // namespace

double deviation_unit(int weight_exponent) {
  return static_cast<double>(sqrt(ldexp(Wide(1.0), -weight_exponent)));
}

std::vector<SharedPieces> local_components(const SplineBasis& basis,
                                           const std::vector<BandBlock>& factors, double unit) {
  std::vector<SharedPieces> components;
  for (int k = 0; k <= basis.degree; ++k) {
    Pieces pieces = basis.pieces([&](std::size_t cell) {
      BandRow column{};
      for (int j = 0; j <= basis.degree; ++j) column[j] = factors[cell][j][k] * unit;
      return column;
    });
    components.push_back(std::make_shared<PiecewisePolynomial>(std::move(pieces), basis.domain()));
  }
  return components;
}

Uncertainty uncertainty_of(const SplineBasis& basis, const Band& combined, int weight_exponent) {
  std::vector<BandBlock> factors(basis.size());
  combined.covariance_factors([&](std::size_t j, const BandBlock& factor) { factors[j] = factor; });
  const auto components = local_components(basis, factors, deviation_unit(weight_exponent));
  return {{components.begin(), components.end()}, {}, {}};
}

std::vector<double> coef_of(const SplineBasis& basis, std::vector<double> coef,
                            const CellData& data, const CellUnits& units) {
  coef.resize(basis.size());
  for (std::size_t j = 0; j < coef.size(); ++j) {
    const double line = data.offset + data.slope * basis.abscissa(j);
    coef[j] = (coef[j] + line) / units.y_scale + units.level;
  }
  return coef;
}

SplineFit make_fit(const SplineSource& source, Choice choice, const SplineOptions& options) {
  const CellData& data = choice.data;
  SplineSolution& solution = choice.solution;
  const SplineBasis& basis = choice.problem.basis();
  const CellUnits units = source.survey.units();
  constrain(choice, units, options);
  const std::optional<double> bound = rounding_of(data, choice.problem, solution);
  if (!bound) refuse_as_lost();
  const double rounding = *bound;
  Pieces pieces = basis.pieces([&](std::size_t cell) {
    BandRow local{};
    std::copy_n(solution.coef.data() + cell, basis.degree + 1, local.begin());
    return local;
  });
  pieces = restored(std::move(pieces), basis, data, units);
  stop_at_bounds(pieces, options.bounds);
  const auto curve = std::make_shared<PiecewisePolynomial>(std::move(pieces), basis.domain());

  // The sums give the residuals of the exact spline. Where those of the rounded one may differ,
  // they are measured, or else bounded.
  const bool differ = rounding > kUnseenShareOfRss * solution.rss + data.rounding;
  const double edf = std::min(solution.edf, data.n);
  const int exponent = units.weight_exponent - 2 * exponent_of(units.y_scale);
  const Statistics statistics =
      differ && source.in_memory != nullptr
          ? measure(*curve, *source.in_memory, edf)
          : make_statistics(source.survey.n,
                            ldexp(Wide(solution.rss + (differ ? rounding : 0.0)), exponent),
                            ldexp(Wide(data.total), exponent), edf, source.weighting);
  if (const auto& local = choice.smoothing.local) {
    const std::vector<Equation> doubted =
        doubted_penalty(basis, {local->order, local->by_rank}, choice.problem.penalty());
    solution.combined = choice.problem.data().plus(doubted, solution.lambda);
  }
  Fit fit(curve, statistics, [basis, band = std::move(solution.combined), units] {
    return uncertainty_of(basis, band, units.weight_exponent);
  });
  const bool suspected = choice.noise.suspected.kind != Memory::Kind::none;
  if (suspected && !choice.noise.ignores_weights && source.weighting != Weighting::sigma &&
      source.in_memory != nullptr) {
    fit = with_suspected_noise(fit, choice.noise);
  }
  return {std::move(fit), basis.knots, coef_of(basis, solution.coef, data, units),
          std::move(choice.smoothing), options.bounds};
}

}  // namespace fastcurve::core
