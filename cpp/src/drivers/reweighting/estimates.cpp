#include "drivers/reweighting/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "drivers/reweighting/neighbours.hpp"
#include "drivers/reweighting/window.hpp"

namespace fastcurve::core {
namespace {

// Enough rows to compare starts by, for any degree up to the limit.
constexpr std::size_t kStartRows = 1024;
constexpr int kConcentrationSteps = 2;
// Stretches of the ranks of x to leave out, the last wrapping round both ends. Any run of 30% of
// the rows lies nearly within one.
constexpr Interval kLeftOut[] = {{0.0, 0.0},   {0.0, 0.4}, {0.15, 0.55}, {0.3, 0.7},
                                 {0.45, 0.85}, {0.6, 1.0}, {0.8, 1.2}};
// Outliers near the window's edge widen it, which lets in more of them. From a start this much too
// narrow, it grows only to the least width that is stable. Few rows could not support that.
constexpr double kNarrowStart = 0.6;
constexpr std::size_t kLeastRowsToNarrow = 40;
// What a spline's cross-validation charges for a degree of freedom.
constexpr double kCostOfFreedom = 2.0;

Estimate from_medians(OrderedRows& rows, Flexibility flexibility) {
  return first_estimate(rows, Fit(median_curve(rows, flexibility), {}), true);
}

/// Whether `fit` has a lower information criterion than the estimate, at the estimate's scale,
/// where no row costs more than an outlier does.
bool beats(OrderedRows& rows, const Fit& fit, const Estimate& estimate, double per_parameter) {
  const auto criterion = [&](const Fit& candidate) {
    rows.find_residuals(*candidate.curve());
    double sum = candidate.statistics().edf * per_parameter;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double size = std::abs(rows.z()[i]);
      const double noise =
          estimate.rule.reach +
          estimate.rule.rounding * (rows.root_w() != nullptr ? rows.root_w()[i] : 1.0);
      const double ratio = size == 0.0 ? 0.0 : std::min(kNoWeightFrom, size / noise);
      sum += ratio * ratio;
    }
    return sum;
  };
  return criterion(fit) < criterion(estimate.fit);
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
  double best_score = HUGE_VAL;
  for (const auto& [from, to] : kLeftOut) {
    for (std::size_t i = 0; i < n; ++i) {
      const double place = (i + 0.5) / n;
      const bool left_out = (place > from && place < to) || place < to - 1.0;
      rows.u()[i] = plausible[i] && !left_out ? 1.0 : 0.0;
    }
    std::optional<Fit> fit = rows.refit(least_squares);
    for (int step = 0; fit; ++step) {
      rows.find_residuals(*fit->curve());
      const double size = majority_residual(rows, fit->statistics().edf);
      // The information criterion on half of the rows, should the fit choose its own size.
      const double score = size * std::pow(0.5 * n, fit->statistics().edf / n);
      if (score < best_score) {
        best = fit;
        best_score = score;
      }
      if (step == kConcentrationSteps) break;
      for (std::size_t i = 0; i < n; ++i) rows.u()[i] = std::abs(rows.z()[i]) <= size ? 1.0 : 0.0;
      fit = rows.refit(least_squares);
    }
  }
  return best;
}

/// A trimmed fit may find a tight half of good data by chance. So it must fit the majority clearly
/// better, or else save enough parameters: a high degree can bend to outliers at an end.
bool trimmed_is_better(OrderedRows& rows, const Estimate& trimmed, const Estimate& usual) {
  const double own = trimmed.fit.statistics().edf;
  const double parameters = std::min(usual.fit.statistics().edf, own);
  const auto size = [&](const Estimate& estimate) {
    rows.find_residuals(*estimate.fit.curve());
    return majority_residual(rows, parameters);
  };
  const double freedom = std::max(1.0, rows.size() - parameters);
  const double margin =
      1.0 + 2.0 * std::sqrt(parameters / freedom) + 20.0 * parameters / (freedom * freedom);
  return size(trimmed) * margin < size(usual) ||
         (own + 0.5 < usual.fit.statistics().edf &&
          beats(rows, trimmed.fit, usual, std::log(rows.size())));
}

/// Block medians follow a stretch of bad points, such as a cluster at a far x; a trimmed fit does
/// not.
std::optional<Estimate> resistant_estimate(OrderedRows& rows, const LeastSquares& least_squares) {
  const Estimate medians = from_medians(rows, Flexibility::global);
  std::optional<Estimate> usual = iterate(rows, medians, false, least_squares);
  const std::optional<Fit> trimmed = trimmed_fit(rows, *medians.fit.curve(), least_squares);
  if (!trimmed) return usual;
  Estimate start = first_estimate(rows, *trimmed, false);
  if (rows.size() >= kLeastRowsToNarrow) start.rule.reach *= kNarrowStart;
  std::optional<Estimate> other = iterate(rows, std::move(start), false, least_squares);
  return other && (!usual || trimmed_is_better(rows, *other, *usual)) ? other : usual;
}

/// Resistant starts miss a steep end, and a degree chosen without its rows never reaches them. So
/// least squares is a candidate too, if it chooses a higher one.
std::optional<Estimate> global_start(OrderedRows rows, const LeastSquares& least_squares) {
  std::optional<Estimate> found = resistant_estimate(rows, least_squares);
  if (!found || found->rule.outliers == 0) return found;
  std::fill_n(rows.u(), rows.size(), 1.0);
  const std::optional<Fit> plain = rows.refit(least_squares);
  if (!plain || plain->statistics().edf < found->fit.statistics().edf + 0.5 ||
      !beats(rows, *plain, *found, std::log(rows.size()))) {
    return found;
  }
  return first_estimate(rows, *plain, false);
}

/// A flexible curve can bend to a few outliers that agree by chance, and reject the good rows
/// between them. So it is fitted again without them, and the better of the two is taken.
std::optional<Estimate> local_estimate(OrderedRows& rows, const LeastSquares& least_squares) {
  const Estimate medians = from_medians(rows, Flexibility::local);
  std::optional<Estimate> first = iterate(rows, medians, true, least_squares);
  if (!first || first->rule.outliers == 0) return first;
  const std::vector<std::size_t> suspects =
      unsupported_rows(rows, *medians.fit.curve(), first->rule.reach);
  if (suspects.empty()) return first;
  const Curve& curve = *first->fit.curve();
  rows.find_residuals(curve);
  for (const std::size_t i : suspects) rows.z()[i] = HUGE_VAL;
  std::optional<Estimate> second = iterate(rows, *first, true, least_squares);
  if (second && beats(rows, second->fit, *first, kCostOfFreedom)) return second;
  rows.find_residuals(curve);
  return iterate(rows, *first, true, least_squares);
}

}  // namespace

std::optional<Estimate> best_estimate(OrderedRows& rows, Flexibility flexibility,
                                      const LeastSquares& least_squares) {
  if (flexibility == Flexibility::local) return local_estimate(rows, least_squares);
  std::optional<Estimate> start;
  if (flexibility == Flexibility::global) {
    start = global_start(rows.thinned(std::min(rows.size(), kStartRows)), least_squares);
  }
  if (start) rows.find_residuals(*start->fit.curve());
  return iterate(rows, start ? *start : from_medians(rows, flexibility), false, least_squares);
}

}  // namespace fastcurve::core
