#include "drivers/reweighting/iterate.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "drivers/reweighting/neighbours.hpp"
#include "drivers/reweighting/window.hpp"
#include "inference/student.hpp"
#include "ranks/select.hpp"
#include "rows/reduce.hpp"

namespace fastcurve::core {
namespace {

// The curve then moves by under a thousandth of its standard error.
constexpr double kSettledChange = 2e-4;
// An automatic choice can alternate between two answers, so small changes that stop shrinking end
// it.
constexpr double kSmallChange = 0.02;
constexpr int kMostIterations = 30;
// The window is widened by what Student's t adds to this normal quantile.
constexpr double kWideningQuantile = 3.0;
// Residuals count as rounding up to these shares of the range and the size of the accepted y.
constexpr double kRoundingOfRange = 0x1p-36;
constexpr double kRoundingOfSize = 0x1p-48;
// The first scale is that of the residuals within twice itself, which 30% of outliers only 6
// deviations away do not inflate as they do the median.
constexpr double kNormalQuartile = 0.67449;
constexpr double kVarianceWithinTwo = 0.77374;
constexpr int kFirstScaleRounds = 4;

double widening(double freedom) {
  return two_sided_t(std::erf(kWideningQuantile / std::sqrt(2.0)), freedom) / kWideningQuantile;
}

/// E[u z^2] / E[u] for standard normal z: by how much the window shrinks the variance.
double shrinkage(double widened) {
  double weight = 0.0;
  double variance = 0.0;
  for (int k = 0; k < 24; ++k) {
    const double z = 0.25 * (k + 0.5);
    const double density = window(z / widened) * std::exp(-0.5 * z * z);
    weight += density;
    variance += density * z * z;
  }
  return variance / weight;
}

using Tally = simd::WeightChange;
constexpr Tally kNoRows{0.0, 0.0, 0.0, HUGE_VAL, -HUGE_VAL};

Tally sum_of(const Tally& a, const Tally& b) {
  return {a.weight + b.weight, a.squared_change + b.squared_change, a.zeros + b.zeros,
          std::min(a.lowest, b.lowest), std::max(a.highest, b.highest)};
}

double rounding_of(const Tally& tally) {
  return kRoundingOfRange * tally.highest - kRoundingOfRange * tally.lowest +
         kRoundingOfSize * std::max(tally.highest, -tally.lowest);
}

/// Sets rows.u() from the residuals in rows.z().
Tally update_weights(OrderedRows& rows, const Estimate& estimate) {
  const auto add = [](Tally& total, const Tally& part) { total = sum_of(total, part); };
  const auto of_range = [&](std::size_t begin, std::size_t end) {
    Tally tally = kNoRows;
    std::array<double, Rows::kTileRows> fresh;
    for (std::size_t at = begin; at < end; at += fresh.size()) {
      const std::size_t n = std::min(fresh.size(), end - at);
      weigh(estimate.fit, estimate.rule, rows.x() + at, rows.z() + at, rows.root_w(at), n,
            fresh.data());
      add(tally, simd::kernels().replace_weights(fresh.data(), rows.y() + at, n, rows.u() + at));
    }
    return tally;
  };
  return reduce(rows.size(), 2.0, of_range, add);
}

/// The median size of the residuals that got no weight.
double typical_rejected(OrderedRows& rows, const Curve& curve) {
  rows.find_residuals(curve);
  std::vector<double> sizes;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows.u()[i] == 0.0) sizes.push_back(std::abs(rows.z()[i]));
  }
  return sizes.empty() ? HUGE_VAL : median(sizes.data(), sizes.size(), sizes.data());
}

/// The size that only a minority exceeds, for a curve with this many parameters to place on rows.
double majority_size(std::vector<double>& sizes, double parameters) {
  const std::size_t n = sizes.size();
  const std::size_t rank = std::min(n - 1, static_cast<std::size_t>((n + parameters) / 2));
  std::nth_element(sizes.begin(), sizes.begin() + rank, sizes.end());
  return sizes[rank];
}

}  // namespace

double majority_residual(OrderedRows& rows, double parameters) {
  const std::size_t n = rows.size();
  std::vector<double> sizes(n);
  for (std::size_t i = 0; i < n; ++i) sizes[i] = std::abs(rows.z()[i]);
  return majority_size(sizes, parameters);
}

Estimate first_estimate(OrderedRows& rows, const Fit& fit, bool heed_neighbours) {
  rows.find_residuals(*fit.curve());
  const std::size_t count = std::min(rows.size(), kMostScaleRows);
  std::vector<double> sizes(count);
  std::vector<double> levels(count);
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t i = (2 * k + 1) * rows.size() / (2 * count);
    sizes[k] = std::abs(rows.z()[i]);
    levels[k] = std::abs(rows.y()[i]);
  }
  const double parameters = fit.statistics().edf;
  double scale = majority_size(sizes, parameters) / kNormalQuartile;
  const double freedom = 0.5 * (count - parameters);
  for (int round = 0; round < kFirstScaleRounds && scale > 0.0 && scale < HUGE_VAL; ++round) {
    double squares = 0.0;
    double within = -parameters;
    for (const double size : sizes) {
      const double ratio = size / scale;
      squares += ratio < 2.0 ? ratio * ratio : 0.0;
      within += ratio < 2.0 ? 1.0 : 0.0;
    }
    if (within <= freedom) break;
    scale *= std::sqrt(squares / within / kVarianceWithinTwo);
  }
  const double reach = freedom < 0.5 ? HUGE_VAL : scale * widening(std::max(1.0, freedom));
  const double rounding = kRoundingOfRange * median(levels.data(), count, levels.data());
  return {
      fit, {reach, rounding, heed_neighbours ? follow_neighbours(rows, scale) : nullptr, 0}, scale};
}

std::optional<Estimate> iterate(OrderedRows& rows, Estimate estimate, bool heed_neighbours,
                                const LeastSquares& least_squares) {
  bool refitted = false;
  double least_reach = 0.0;
  double last_change = HUGE_VAL;
  for (int step = 0; step < kMostIterations; ++step) {
    const Tally tally = update_weights(rows, estimate);
    const auto outliers = static_cast<std::int64_t>(tally.zeros);
    estimate.rule.outliers = outliers;
    const double change = std::sqrt(tally.squared_change / rows.size());
    if (refitted &&
        (change < kSettledChange || (change < kSmallChange && change > 0.9 * last_change)))
      break;
    last_change = refitted ? change : HUGE_VAL;

    std::optional<Fit> fit;
    if (2 * tally.zeros <= static_cast<double>(rows.size())) fit = rows.refit(least_squares);
    if (!fit) {
      // The accepted rows are a minority or cannot determine the curve, so the others are not all
      // outliers.
      if (outliers == 0) break;
      refitted = false;  // the weights are no longer those of the estimate
      estimate.rule.reach = least_reach = typical_rejected(rows, *estimate.fit.curve());
      continue;
    }
    refitted = true;
    const Statistics& found = fit->statistics();
    const double freedom = tally.weight - found.edf;
    const double widened = freedom >= 0.5 ? widening(freedom) : HUGE_VAL;
    const double scale =
        freedom >= 0.5
            ? found.residual_std * std::sqrt((found.n - found.edf) / freedom / shrinkage(widened))
            : NAN;
    const double reach = std::isnan(scale) ? HUGE_VAL : std::max(least_reach, scale * widened);
    rows.find_residuals(*fit->curve());
    estimate = {
        std::move(*fit),
        {reach, rounding_of(tally), heed_neighbours ? find_misfit(rows, scale) : nullptr, outliers},
        scale};
  }
  return refitted ? std::optional(std::move(estimate)) : std::nullopt;
}

}  // namespace fastcurve::core
