#include "drivers/reweighting/robust.hpp"

#include <algorithm>
#include <stdexcept>

#include "drivers/reweighting/estimates.hpp"
#include "drivers/reweighting/noise_level.hpp"
#include "drivers/reweighting/quantile.hpp"
#include "inference/with_noise.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

/// Null if no weights give a fit.
std::shared_ptr<Fit> fit_robustly(const Model& model, Plan& plan, OrderedRows& rows) {
  const std::optional<Estimate> estimate = best_estimate(plan, rows, model.flexibility());
  if (!estimate) return nullptr;
  // Partial weights would pass for weights that misjudge the noise.
  double* u = rows.u();
  for (std::size_t i = 0, n = rows.size(); i < n; ++i) u[i] = u[i] > 0.5 ? 1.0 : 0.0;
  Fit& fit = *estimate->fit;
  Statistics statistics = fit.statistics();
  statistics.n = static_cast<std::int64_t>(rows.size());
  statistics.weighting = rows.weighting();
  fit = with_noise_level(with_noise(fit, rows.working(), model.options().noise), statistics,
                         estimate->scale, {estimate->rule, std::nullopt});
  return estimate->fit;
}

}  // namespace

std::shared_ptr<Fit> reweight(const Model& model, const Data& data) {
  OrderedRows rows(data);
  const std::unique_ptr<Plan> plan = model.plan(data);
  if (const std::optional<double> period = model.period()) rows.set_period(*period);
  const bool robust = model.options().robust;
  try {
    auto fit = robust ? fit_robustly(model, *plan, rows) : fit_quantile(model, *plan, rows);
    if (fit) return fit;
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): of the working rows
  }
  // If the caller's own rows or options are at fault, the plain fit says how.
  model.least_squares(data);
  refuse<Undetermined>("x, y or the weights span too many orders of magnitude for a ",
                       robust ? "robust" : "quantile", " fit in double precision");
}

}  // namespace fastcurve::core
