#include "robust/robust.hpp"

#include <cmath>
#include <utility>

#include "robust/iterate.hpp"
#include "robust/neighbours.hpp"

namespace fastcurve::core {
namespace {

// Enough rows to compare starts by, for any degree up to the limit.
constexpr std::size_t kStartRows = 1024;
constexpr int kConcentrationSteps = 2;
// Stretches of the ranks of x to leave out, the last wrapping round both ends. Any run of 30% of
// the rows lies nearly within one.
constexpr Interval kLeftOut[] = {{0.0, 0.0},   {0.0, 0.4}, {0.15, 0.55}, {0.3, 0.7},
                                 {0.45, 0.85}, {0.6, 1.0}, {0.8, 1.2}};

Estimate from_medians(OrderedRows& rows, Flexibility flexibility) {
  return first_estimate(rows, Fit(median_curve(rows, flexibility), {}), true);
}

/// Least trimmed squares, approximately: from each start, fit the closer half of the rows a few
/// times.
std::optional<Fit> trimmed_fit(OrderedRows& rows, const Curve& medians,
                               const LeastSquares& least_squares) {
  const std::size_t n = rows.size();
  rows.find_residuals(medians);
  const double limit = 3.0 * majority_residual(rows, 0.0);
  std::vector<bool> plausible(n);
  for (std::size_t i = 0; i < n; ++i) plausible[i] = std::abs(rows.z()[i]) <= limit;

  std::optional<Fit> best;
  double best_size = HUGE_VAL;
  for (const auto& [from, to] : kLeftOut) {
    for (std::size_t i = 0; i < n; ++i) {
      const double place = (i + 0.5) / n;
      const bool left_out = (place > from && place < to) || place < to - 1.0;
      rows.u()[i] = plausible[i] && !left_out ? 1.0 : 0.0;
    }
    std::optional<Fit> fit = rows.refit(least_squares, medians);
    for (int step = 0; fit; ++step) {
      rows.find_residuals(*fit->curve());
      const double size = majority_residual(rows, fit->statistics().edf);
      if (size < best_size) {
        best = fit;
        best_size = size;
      }
      if (step == kConcentrationSteps) break;
      for (std::size_t i = 0; i < n; ++i) rows.u()[i] = std::abs(rows.z()[i]) <= size ? 1.0 : 0.0;
      fit = rows.refit(least_squares, *fit->curve());
    }
  }
  return best;
}

/// Block medians follow a stretch of bad points, such as a cluster at a far x; a trimmed fit does
/// not, but may find a tight half of good data by chance. So it must be clearly the better.
std::optional<Estimate> global_start(OrderedRows& all, const LeastSquares& least_squares) {
  OrderedRows rows = all.thinned(std::min(all.size(), kStartRows));
  const Estimate medians = from_medians(rows, Flexibility::global);
  std::optional<Estimate> usual = iterate(rows, medians, false, least_squares);
  const std::optional<Fit> trimmed = trimmed_fit(rows, *medians.fit.curve(), least_squares);
  if (!trimmed) return usual;
  std::optional<Estimate> other =
      iterate(rows, first_estimate(rows, *trimmed, false), false, least_squares);
  if (!usual || !other) return usual ? usual : other;

  const double parameters = std::min(usual->fit.statistics().edf, other->fit.statistics().edf);
  const auto size = [&](const Estimate& estimate) {
    rows.find_residuals(*estimate.fit.curve());
    return majority_residual(rows, parameters);
  };
  const double freedom = std::max(1.0, rows.size() - parameters);
  const double margin =
      1.0 + 2.0 * std::sqrt(parameters / freedom) + 20.0 * parameters / (freedom * freedom);
  return size(*other) * margin < size(*usual) ? other : usual;
}

/// The fit with the robust scale in place of its own, and all the rows in its count.
Fit with_robust_statistics(const Estimate& estimate, const OrderedRows& rows) {
  Statistics statistics = estimate.fit.statistics();
  const bool rescale = rows.weighting() != Weighting::sigma && statistics.residual_std > 0.0;
  const double factor = rescale ? estimate.scale / statistics.residual_std : 1.0;
  statistics.n = static_cast<std::int64_t>(rows.size());
  statistics.residual_std = estimate.scale;
  statistics.weighting = rows.weighting();
  const auto uncertainty = [fit = estimate.fit, factor] {
    Uncertainty scaled = fit.uncertainty();
    for (double& error : scaled.standard_errors) error *= factor;
    for (double& entry : scaled.covariance) entry *= factor * factor;
    return scaled;
  };
  return {estimate.fit.curve(), statistics, uncertainty, estimate.rule};
}

}  // namespace

Fit reweight(const Data& data, Flexibility flexibility, const LeastSquares& least_squares) {
  OrderedRows rows(data);
  std::optional<Estimate> estimate;
  if (flexibility == Flexibility::global) estimate = global_start(rows, least_squares);
  if (estimate) rows.find_residuals(*estimate->fit.curve());
  estimate = iterate(rows, estimate ? *estimate : from_medians(rows, flexibility),
                     flexibility == Flexibility::local, least_squares);
  if (!estimate) {
    // No weighting works, so the fault is in the data or the options. The plain fit names it.
    const Fit plain = least_squares(data);
    estimate = Estimate{plain, {HUGE_VAL, 0.0, nullptr, 0}, plain.statistics().residual_std};
  }
  return with_robust_statistics(*estimate, rows);
}

}  // namespace fastcurve::core
