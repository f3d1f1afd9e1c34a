#include "drivers/reweighting/iterate.hpp"

#include <cmath>
#include <utility>

#include "drivers/reweighting/scale.hpp"
#include "drivers/reweighting/window.hpp"
#include "ranks/select.hpp"

namespace fastcurve::core {
namespace {

// The weights have settled when they would move the curve by this share of its standard error.
constexpr double kSettledChange = 0.02;
// An automatic choice can alternate between two answers.
constexpr int kMostSearches = 5;

/// Gives weight to the nearer half of the rows that have none, and returns how far they reach.
double admit_nearer(OrderedRows& rows) {
  std::vector<double> sizes;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows.u()[i] == 0.0) sizes.push_back(std::min(HUGE_VAL, std::abs(rows.z()[i])));
  }
  if (sizes.empty()) return NAN;
  const double reach = median(sizes.data(), sizes.size(), sizes.data());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!(std::abs(rows.z()[i]) > kFullWeightUpTo * reach)) rows.u()[i] = 1.0;
  }
  return reach;
}

}  // namespace

std::optional<Estimate> iterate(Plan& plan, OrderedRows& rows, const Neighbours& neighbours,
                                std::shared_ptr<Fit> fit, bool searched) {
  const double rounding = rounding_of_y(rows) + neighbours.ties.allowance;
  const auto n = static_cast<double>(rows.size());
  std::optional<Estimate> estimate;
  std::shared_ptr<Fit> judge;  // whose variance serves until the next search, as it is dear
  Tally tally = count_weights(rows);
  double least_reach = 0.0;
  int searches = 0;
  for (int step = 0; step < kMostIterations; ++step) {
    if (step > 0) fit = rows.refit(plan, {estimate ? estimate->fit.get() : nullptr, searched});
    if (!fit || 2.0 * tally.zeros > n) {
      // The rows that have weight are a minority or cannot determine the curve, so the others are
      // not all outliers.
      least_reach = admit_nearer(rows);
      if (std::isnan(least_reach)) break;
      tally = count_weights(rows);
      searched = searched || !estimate;
      continue;
    }
    rows.find_residuals(*fit->curve());
    const Scale scale = fitted_scale(rows, fit->statistics(), n - tally.lost);
    const bool has_scale = !std::isnan(scale.deviation);
    const double reach = has_scale ? scale.reach * neighbours.ties.widening : neighbours.reach;
    Robustness rule{std::max(least_reach, reach), rounding, nullptr, 0};
    rule.misfit = find_misfit(rows, neighbours, rule);
    if (searched || !judge) judge = fit;
    // A row can be admitted and rejected by turns, so in the end weights only fall.
    tally = reweigh(rows, *judge, rule, has_scale && step < kMostIterations / 2);
    rule.outliers = outliers_in(tally, rows);
    estimate = {fit, std::move(rule), scale.deviation};

    const double change = std::sqrt(tally.squared_change / n);
    if (searched && (change < kSettledChange || ++searches == kMostSearches)) break;
    // The next solve is probably the last once the change is within a few times that.
    searched = change < 8.0 * kSettledChange || step % 8 == 6;
  }
  return estimate;
}

}  // namespace fastcurve::core
