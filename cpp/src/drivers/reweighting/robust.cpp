#include "drivers/reweighting/robust.hpp"

#include <cmath>

#include "drivers/reweighting/estimates.hpp"
#include "drivers/reweighting/quantile.hpp"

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
  return {estimate.fit.curve(), statistics, uncertainty, {estimate.rule, std::nullopt}};
}

}  // namespace

std::shared_ptr<Fit> reweight(const Model& model, const Data& data) {
  OrderedRows rows(data);
  const std::unique_ptr<Plan> plan = model.plan(data);
  if (model.options().quantile) return fit_quantile(model, *plan, rows, data);
  std::shared_ptr<Fit> last;
  const auto least_squares = [&](const Data& working) -> std::optional<Fit> {
    Outcome outcome = plan->solve(working);
    if (!outcome.fit) return std::nullopt;
    last = std::move(outcome.fit);
    return *last;
  };
  std::optional<Estimate> estimate = best_estimate(rows, model.flexibility(), least_squares);
  if (!estimate) {
    // No weighting works, so the fault is in the data or the options. The plain fit names it.
    last = plan->least_squares(data, {});
    estimate = Estimate{*last, {HUGE_VAL, 0.0, nullptr, 0}, last->statistics().residual_std};
  }
  *last = with_robust_statistics(*estimate, rows);
  return last;
}

}  // namespace fastcurve::core
