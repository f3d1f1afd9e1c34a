#include "drivers/reweighting/robust.hpp"

#include <cmath>

#include "drivers/reweighting/estimates.hpp"

namespace fastcurve::core {
namespace {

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
  std::optional<Estimate> estimate = best_estimate(rows, flexibility, least_squares);
  if (!estimate) {
    // No weighting works, so the fault is in the data or the options. The plain fit names it.
    const Fit plain = least_squares(data);
    estimate = Estimate{plain, {HUGE_VAL, 0.0, nullptr, 0}, plain.statistics().residual_std};
  }
  return with_robust_statistics(*estimate, rows);
}

}  // namespace fastcurve::core
