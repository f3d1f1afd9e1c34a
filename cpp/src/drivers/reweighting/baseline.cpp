#include "drivers/reweighting/baseline.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "drivers/reweighting/backing.hpp"
#include "drivers/reweighting/scale.hpp"
#include "drivers/reweighting/window.hpp"

namespace fastcurve::core {
namespace {

// The least skewness of residuals that is taken for peaks. A smooth misfit has next to none.
constexpr double kSkewOfPeaks = 0.6;

/// The root mean square of the residuals away from the peaks, where there is only noise.
double quiet_scale(OrderedRows& rows, double side, double unit) {
  double squares = 0.0;
  double count = 0.0;
  for_sample(0, rows.size(), kMostScaleRows, [&](std::size_t i) {
    const double z = side * rows.z()[i] / unit;
    if (!(z < 0.0 && z > -kNoWeightFrom)) return;
    squares += z * z;
    count += 1.0;
  });
  return count > 0.0 ? unit * std::sqrt(squares / count) : unit;
}

/// Takes the weight of each row whose neighbours lie a standard deviation toward the peaks, on
/// average. The row's own noise has no say, so the rest are unbiased. Returns the sum of the
/// weights.
double drop_feet(OrderedRows& rows, double side, double scale) {
  constexpr std::size_t kHalf = kLongerThanBurst / 2;
  const std::size_t n = rows.size();
  double weight = 0.0;
  for (std::size_t i = 0; i < n; ++i) {
    double excess = 0.0;
    for (std::size_t j = i - std::min(i, kHalf); j < std::min(n, i + kHalf + 1); ++j) {
      const double bound = kNoWeightFrom * scale;
      excess += j != i ? std::max(-bound, std::min(side * rows.z()[j], bound)) - scale : 0.0;
    }
    if (excess > 0.0) rows.u()[i] = 0.0;
    weight += rows.u()[i];
  }
  return weight;
}

}  // namespace

std::optional<Estimate> baseline_estimate(Plan& plan, OrderedRows& rows, const Fit& first,
                                          const Neighbours& neighbours) {
  const auto n = static_cast<double>(rows.size());
  double scale = first.statistics().residual_std;
  rows.find_residuals(*first.curve());
  const ResidualShape shape = find_shape(rows, scale);
  if (!shape.is_smooth || !(std::abs(shape.skew) > kSkewOfPeaks)) return std::nullopt;
  const double side = shape.skew > 0.0 ? 1.0 : -1.0;
  const double nearest = nearest_quarter(rows);
  const std::vector<double> before(rows.u(), rows.u() + rows.size());

  Estimate estimate{
      nullptr, {0.0, rounding_of_y(rows) + neighbours.ties.allowance, nullptr, 0}, 0.0};
  const Fit bare(first.curve(), {});
  double weight = n;
  for (int step = 0; step < kMostIterations; ++step) {
    estimate.rule.reach = scale = quiet_scale(rows, side, scale);
    reweigh(rows, bare, estimate.rule);
    const double last = std::exchange(weight, drop_feet(rows, side, scale));
    const bool settled = std::abs(weight - last) < 0.01 * weight;
    const bool select = settled || step % 4 == 3;
    estimate.fit = rows.refit(plan, {estimate.fit ? estimate.fit.get() : &first, select});
    if (!estimate.fit) break;
    rows.find_residuals(*estimate.fit->curve());
    if (settled) break;
  }
  // The trough of slow noise is no baseline: fewer rows lie close to it than to the mean.
  if (!estimate.fit || !(nearest_quarter(rows) < nearest)) {
    std::copy(before.begin(), before.end(), rows.u());
    return std::nullopt;
  }
  estimate.scale = fitted_scale(rows, estimate.fit->statistics(), weight).deviation;
  estimate.rule.outliers = outliers_in(reweigh(rows, *estimate.fit, estimate.rule, false), rows);
  return estimate;
}

}  // namespace fastcurve::core
