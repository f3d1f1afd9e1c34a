#include "drivers/reweighting/quantile.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "drivers/reweighting/descent.hpp"
#include "drivers/reweighting/noise_level.hpp"
#include "drivers/reweighting/screen.hpp"
#include "drivers/reweighting/spread.hpp"
#include "inference/with_noise.hpp"

namespace fastcurve::core {
namespace {

// Of the loss: between choices of complexity, and at the end.
constexpr double kRoughTolerance = 0.03;
constexpr double kFineTolerance = 3e-5;
constexpr int kMostChoices = 5;
// A choice has settled when its edf changes by less than this share.
constexpr double kSettledEdf = 0.1;
// From here on, a fit to a few of the rows is the quicker start.
constexpr std::size_t kLeastRowsToThin = 32768;

/// The factor on root_w: 1, unless the working weights would leave the range of a double.
double safe_root_unit(const OrderedRows& rows) {
  if (rows.root_w() == nullptr) return 1.0;
  const double largest = *std::max_element(rows.root_w(), rows.root_w() + rows.size());
  return largest > 1e-100 && largest < 1e100 ? 1.0 : 1.0 / largest;
}

struct Attempt {
  std::shared_ptr<Fit> fit;
  bool converged;
};

struct QuantileProblem {
  Plan& plan;
  OrderedRows& rows;
  const double* y;
  simd::CheckLoss loss;
  NoiseMode noise;
  Flexibility flexibility;
  /// Whether the start is the quantile's own curve, of a model that has nothing to choose.
  bool is_close;
};

Attempt attempt(const QuantileProblem& problem, const std::shared_ptr<Fit>& start, bool careful) {
  OrderedRows& rows = problem.rows;
  const simd::CheckLoss& loss = problem.loss;
  Descent descent(rows, problem.y, problem.plan, start, loss, careful);
  double* curve = descent.curve();
  double* scale = descent.scale();
  const double typical_loss = loss.share * (1.0 - loss.share);
  for (int choice = 0; choice < kMostChoices; ++choice) {
    if (!find_local_scale(rows, curve, scale)) {
      if (choice == 0) return {start, true};
      break;
    }
    const double edf = descent.fit()->statistics().edf;
    const Spread spread = find_spread(rows, curve, scale, loss.share, edf);
    for (std::size_t i = 0, n = rows.size(); choice == 0 && !problem.is_close && i < n; ++i)
      curve[i] += spread.quantile * scale[i];
    descent.score(spread.sparsity, spread.width, problem.flexibility);
    if (problem.is_close) break;
    if (choice > 0 && std::abs(descent.fit()->statistics().edf - edf) < kSettledEdf * edf) break;
    descent.descend(kRoughTolerance * typical_loss);
  }
  const bool least = descent.descend(kFineTolerance * typical_loss);
  // A breakpoint can rest at a corner of the loss, which least squares would not leave it at unless
  // the response lies close.
  const double nearness = careful ? 0x1p-10 : 1.0;
  const bool kept = descent.conclude(nearness);
  Fit& fit = *descent.fit();
  fit = with_noise(fit, descent.working(), problem.noise);
  fit = with_noise_level(fit, fit.statistics(), fit.statistics().residual_std / nearness, {});
  return {descent.fit(), kept && (least || careful)};
}

/// Null if the rows determine no curve.
std::shared_ptr<Fit> least_loss(const Model& model, Plan& plan, OrderedRows& rows,
                                const simd::CheckLoss& loss) {
  QuantileProblem problem{plan, rows, rows.y(), loss, model.options().noise, model.flexibility(),
                          false};
  std::shared_ptr<Fit> start;
  if (model.flexibility() == Flexibility::global && rows.size() > kLeastRowsToThin) {
    OrderedRows few = rows.thinned(kLeastRowsToThin / 16);
    start = least_loss(model, plan, few, loss);
    problem.is_close = start != nullptr;
  }
  if (!start) {
    screen(rows);
    start = rows.refit(plan, {});
  }
  if (!start) {
    std::fill_n(rows.u(), rows.size(), 1.0);
    start = rows.refit(plan, {});
    if (!start) return nullptr;
  }
  std::vector<double> tamed;
  if (model.flexibility() == Flexibility::local) tamed = tamed_y(rows, *start->curve(), loss.share);
  if (!tamed.empty()) problem.y = tamed.data();
  const Attempt first = attempt(problem, start, false);
  if (first.converged) return first.fit;
  const Attempt second = attempt(problem, start, true);
  return second.converged ? second.fit : first.fit;
}

}  // namespace

std::shared_ptr<Fit> fit_quantile(const Model& model, Plan& plan, OrderedRows& rows) {
  const double share = model.options().quantile.value_or(0.5);
  // With this factor on the loss, normal noise gives the rows the weights of a plain fit, and so a
  // penalty has about its usual effect. It depends on no fit, so a given penalty repeats a fit.
  const double unit = rough_noise(rows) / normal_density_at(share);
  const simd::CheckLoss loss{share, 1.0, unit, safe_root_unit(rows), 0.0};
  std::shared_ptr<Fit> result = least_loss(model, plan, rows, loss);
  if (!result) return nullptr;
  Fit& fit = *result;
  std::fill_n(rows.u(), rows.size(), 1.0);
  Statistics statistics = measure(*fit.curve(), rows.working(), fit.statistics().edf);
  statistics.weighting = rows.weighting() == Weighting::none ? Weighting::none : Weighting::weights;
  fit = with_noise_level(fit, statistics, fit.statistics().residual_std, {std::nullopt, share});
  return result;
}

}  // namespace fastcurve::core
