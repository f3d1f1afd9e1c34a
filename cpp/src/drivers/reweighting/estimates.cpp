#include "drivers/reweighting/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "drivers/reweighting/baseline.hpp"
#include "drivers/reweighting/scale.hpp"
#include "drivers/reweighting/screen.hpp"
#include "drivers/reweighting/window.hpp"

namespace fastcurve::core {
namespace {

// Enough rows to compare starts by, for any degree up to the limit.
constexpr std::size_t kStartRows = 1024;
// Stretches of the ranks of x to leave out, the last wrapping round both ends. Any run of 30% of
// the rows lies nearly within one.
constexpr Interval kLeftOut[] = {{0.0, 0.0},   {0.0, 0.4}, {0.15, 0.55}, {0.3, 0.7},
                                 {0.45, 0.85}, {0.6, 1.0}, {0.8, 1.2}};

struct Trimmed {
  std::shared_ptr<Fit> fit;
  double size = HUGE_VAL;  // of the majority's residuals
};

/// Fits the closer half of the rows, up to this many times, while that brings them closer.
Trimmed concentrate(Plan& plan, OrderedRows& rows, std::shared_ptr<Fit> fit, int steps) {
  Trimmed best;
  for (int step = 0; fit; ++step) {
    rows.find_residuals(*fit->curve());
    const double size = majority_residual(rows, fit->statistics().edf);
    if (!(size < 0.99 * best.size)) break;
    best = {fit, size};
    if (step == steps) break;
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows.u()[i] = std::abs(rows.z()[i]) <= size ? 1.0 : 0.0;
    fit = rows.refit(plan, {fit.get(), false});
  }
  return best;
}

/// Least trimmed squares, approximately: two steps from each start, and more from the best.
std::shared_ptr<Fit> trimmed_fit(Plan& plan, OrderedRows& rows, const Fit& usual,
                                 const std::vector<double>& screened) {
  const std::size_t n = rows.size();
  Trimmed best;
  for (const auto& [from, to] : kLeftOut) {
    for (std::size_t i = 0; i < n; ++i) {
      const double place = (static_cast<double>(i) + 0.5) / static_cast<double>(n);
      rows.u()[i] = (place > from && place < to) || place < to - 1.0 ? 0.0 : screened[i];
    }
    Trimmed found = concentrate(plan, rows, rows.refit(plan, {&usual, false}), 2);
    if (found.size < best.size) best = std::move(found);
  }
  return concentrate(plan, rows, best.fit, 10).fit;
}

/// A trimmed fit may find a tight half of good data by chance, so it must fit the majority clearly
/// better.
bool trimmed_is_better(OrderedRows& rows, const Fit& trimmed, const Fit& usual) {
  const double parameters = usual.statistics().edf;
  const auto size = [&](const Fit& fit) {
    rows.find_residuals(*fit.curve());
    return majority_residual(rows, parameters);
  };
  const double freedom = std::max(1.0, static_cast<double>(rows.size()) - parameters);
  const double margin =
      1.0 + 2.0 * std::sqrt(parameters / freedom) + 20.0 * parameters / (freedom * freedom);
  return size(trimmed) * margin < size(usual);
}

/// The better of the two, with its weights in rows.u().
std::optional<Estimate> better_of(OrderedRows& rows, const std::optional<Estimate>& trimmed,
                                  const std::optional<Estimate>& usual) {
  if (!usual || (trimmed && trimmed_is_better(rows, *trimmed->fit, *usual->fit))) return trimmed;
  rows.find_residuals(*usual->fit->curve());
  reweigh(rows, *usual->fit, usual->rule);
  return usual;
}

/// Block medians follow a stretch of bad points, such as a cluster at a far x; a trimmed fit does
/// not.
std::optional<Estimate> global_estimate(Plan& plan, OrderedRows& rows,
                                        const Neighbours& neighbours) {
  const std::vector<double> screened(rows.u(), rows.u() + rows.size());
  std::optional<Estimate> usual = iterate(plan, rows, neighbours, rows.refit(plan, {}), true);
  if (!usual) return usual;
  std::shared_ptr<Fit> trimmed = trimmed_fit(plan, rows, *usual->fit, screened);
  if (!trimmed) return better_of(rows, std::nullopt, usual);
  rows.find_residuals(*trimmed->curve());
  // Outliers near the window's edge widen it, which lets in more of them. From a start that is too
  // narrow, it grows only to the least width that is stable. Few rows could not support that.
  const double narrowing = rows.size() >= 40 ? 0.6 : 1.0;
  const double reach = narrowing * first_reach(rows, trimmed->statistics().edf, NAN);
  const Fit judge = *trimmed;
  for (int step = 0; step < 3 && trimmed; ++step) {
    if (step > 0) rows.find_residuals(*trimmed->curve());
    reweigh(rows, judge, {reach, usual->rule.rounding, nullptr, 0});
    trimmed = rows.refit(plan, {trimmed.get(), false});
  }
  return better_of(rows, iterate(plan, rows, neighbours, trimmed, false), usual);
}

/// The same for many rows. A few of them say whether the screened weights lead astray.
std::optional<Estimate> global_estimate_of_many(Plan& plan, OrderedRows& rows,
                                                const Neighbours& neighbours) {
  std::optional<Estimate> usual = iterate(plan, rows, neighbours, rows.refit(plan, {}), true);
  OrderedRows few = rows.thinned(kStartRows);
  Neighbours of_few = screen(few);
  of_few.heeded = false;
  const std::optional<Estimate> start = global_estimate(plan, few, of_few);
  if (!start || (usual && !trimmed_is_better(few, *start->fit, *usual->fit))) return usual;
  rows.find_residuals(*start->fit->curve());
  reweigh(rows, *start->fit, start->rule);
  const std::shared_ptr<Fit> first = rows.refit(plan, {start->fit.get(), false});
  return better_of(rows, iterate(plan, rows, neighbours, first, false), usual);
}

}  // namespace

std::optional<Estimate> best_estimate(Plan& plan, OrderedRows& rows, Flexibility flexibility) {
  Neighbours neighbours = screen(rows);
  // A curve could fit a majority that ties exactly, so there it may not overrule the others.
  neighbours.heeded = flexibility == Flexibility::local || neighbours.ties.piled;
  if (!neighbours.heeded && flexibility == Flexibility::global) {
    return rows.size() <= kStartRows ? global_estimate(plan, rows, neighbours)
                                     : global_estimate_of_many(plan, rows, neighbours);
  }
  const std::shared_ptr<Fit> first = rows.refit(plan, {});
  if (first && !neighbours.heeded) {
    if (auto baseline = baseline_estimate(plan, rows, *first, neighbours)) return baseline;
  }
  return iterate(plan, rows, neighbours, first, true);
}

}  // namespace fastcurve::core
