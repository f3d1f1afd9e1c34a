#include "drivers/reweighting/quantile.hpp"

#include <algorithm>
#include <cmath>

#include "drivers/reweighting/descent.hpp"
#include "drivers/reweighting/iterate.hpp"
#include "drivers/reweighting/neighbours.hpp"
#include "drivers/reweighting/spread.hpp"
#include "drivers/reweighting/window.hpp"

namespace fastcurve::core {
namespace {

// Of the loss: between choices of complexity, and at the end.
constexpr double kRoughTolerance = 0.03;
constexpr double kFineTolerance = 3e-5;
constexpr int kMostChoices = 5;
// A choice has settled when its edf changes by less than this share.
constexpr double kSettledEdf = 0.1;

/// The factor on root_w: 1, unless the working weights would leave the range of a double.
double safe_root_unit(const OrderedRows& rows) {
  if (rows.root_w() == nullptr) return 1.0;
  const double largest = *std::max_element(rows.root_w(), rows.root_w() + rows.size());
  return largest > 1e-100 && largest < 1e100 ? 1.0 : 1.0 / largest;
}

/// Least squares without the rows that their neighbours contradict.
std::shared_ptr<Fit> resistant_start(Plan& plan, OrderedRows& rows, const Data& data) {
  const Estimate start =
      first_estimate(rows, Fit(median_curve(rows, Flexibility::local), {}), true);
  weigh(start.fit, start.rule, rows.x(), rows.z(), rows.root_w(), rows.size(), rows.u());
  std::shared_ptr<Fit> fit;
  rows.refit([&](const Data& working) {
    fit = plan.solve(working).fit;
    return std::nullopt;
  });
  return fit ? fit : plan.least_squares(data, {});
}

}  // namespace

std::shared_ptr<Fit> fit_quantile(const Model& model, Plan& plan, OrderedRows& rows,
                                  const Data& data) {
  const double share = model.options().quantile.value_or(0.5);
  // With this factor on the loss, normal noise gives the rows the weights of a plain fit, and so a
  // penalty has about its usual effect. It depends on no fit, so a given penalty repeats a fit.
  const double unit = rough_noise(rows) / normal_density_at(share);
  Descent descent(rows, plan, resistant_start(plan, rows, data),
                  {share, 1.0, unit, safe_root_unit(rows)});
  double* curve = descent.curve();
  double* scale = descent.scale();
  const double typical_loss = share * (1.0 - share);

  bool moved = false;
  for (int choice = 0; choice < kMostChoices && find_local_scale(rows, curve, scale); ++choice) {
    const double edf = descent.fit()->statistics().edf;
    const Spread spread = find_spread(rows, curve, scale, share, edf);
    for (std::size_t i = 0; !moved && i < rows.size(); ++i) curve[i] += spread.quantile * scale[i];
    descent.score(spread.sparsity, spread.width, true);
    const bool settled = std::abs(descent.fit()->statistics().edf - edf) < kSettledEdf * edf;
    if (std::exchange(moved, true) && settled) break;
    descent.descend(kRoughTolerance * typical_loss);
  }
  if (moved) {
    descent.descend(kFineTolerance * typical_loss);
    descent.conclude();
  }

  const std::shared_ptr<Fit> result = descent.fit();
  const Fit last = *result;
  Statistics statistics = measure(*last.curve(), data, last.statistics().edf);
  statistics.residual_std = last.statistics().residual_std;
  if (statistics.weighting == Weighting::sigma) statistics.weighting = Weighting::weights;
  *result =
      Fit(last.curve(), statistics, [last] { return last.uncertainty(); }, {std::nullopt, share});
  return result;
}

}  // namespace fastcurve::core
