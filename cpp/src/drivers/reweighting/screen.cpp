#include "drivers/reweighting/screen.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "drivers/reweighting/backing.hpp"
#include "drivers/reweighting/scale.hpp"
#include "drivers/reweighting/window.hpp"
#include "fastcurve/core/piecewise.hpp"
#include "linalg/finite.hpp"
#include "ranks/select.hpp"

namespace fastcurve::core {
namespace {

// With 30% of the rows bad, the median of this many fails once in ten million blocks. Shorter
// blocks are safe only among the rows that longer ones have passed.
constexpr std::size_t kFirstBlock = 175;
// Fewer could leave so much of the curve in the residuals that it hides outliers.
constexpr std::size_t kLeastBlocks = 10;

/// Straight lines through the medians of the rows that have weight, in blocks of about this many.
/// On a slope outliers shift a median far, so it is taken about the curve whose residuals are in
/// rows.z(), if there is one.
std::shared_ptr<const Curve> median_curve(OrderedRows& rows, std::size_t block,
                                          const Curve* about) {
  const std::size_t n = rows.size();
  const std::size_t blocks = std::max<std::size_t>(1, n / block);
  std::vector<double> x(blocks, NAN);
  std::vector<double> y(blocks);
  for_each_run(n, 5.0, [&](std::size_t begin, std::size_t end) {
    std::vector<double> space(4 * block);
    double* places = space.data();
    double* values = places + 2 * block;
    for (std::size_t b = (begin * blocks + n - 1) / n; b * n < end * blocks; ++b) {
      std::size_t count = 0;
      for (std::size_t i = b * n / blocks, last = (b + 1) * n / blocks; i < last; ++i) {
        places[count] = rows.x()[i];
        values[count] = about != nullptr ? rows.residual(i) : rows.y()[i];
        count += rows.u()[i] > 0.0 ? 1 : 0;
      }
      if (count == 0) continue;
      x[b] = midpoint(places[(count - 1) / 2], places[count / 2]);
      y[b] = median(values, count, values);
    }
  });
  std::size_t count = 0;  // of the distinct x, each with the median of its blocks
  for (std::size_t b = 0, end = 0; b < blocks; b = end) {
    for (end = b + 1; end < blocks && x[end] == x[b];) ++end;
    if (std::isnan(x[b]) || (count > 0 && x[b] == x[count - 1])) continue;
    x[count] = x[b];
    y[count++] = median(&y[b], end - b, &y[b]);
  }
  x.resize(count);
  y.resize(count);
  if (about != nullptr) {
    std::vector<double> levels(count);
    about->evaluate_tile(x.data(), count, levels.data());
    for (std::size_t b = 0; b < count; ++b) y[b] += levels[b];
  }
  if (count == 0 || !all_finite(y.data(), count)) return nullptr;
  return std::make_shared<PiecewisePolynomial>(
      count > 1 ? join_vertices(x, y) : Pieces{0, {}, x, y, 1.0},
      Interval{rows.x()[0], rows.x()[n - 1]});
}

/// The share of outliers among the rows whose neighbours are both near the curve, which no peak or
/// shifted stretch is among.
template <class RowAt>
double scattered_share(OrderedRows& rows, const Robustness& rule, double sentinel,
                       const RowAt& row_at) {
  const auto is_far = [&](std::size_t k) {
    const std::size_t i = row_at(k);
    return rows.y()[i] != sentinel &&
           std::abs(rows.z()[i]) > kNoWeightFrom * (rule.reach + rows.root(i) * rule.rounding);
  };
  double judged = 1.0;
  double outliers = 0.0;
  for_sample(1, std::max<std::size_t>(2, rows.size()) - 1, kMostScaleRows, [&](std::size_t i) {
    if (is_far(i - 1) || is_far(i + 1)) return;
    judged += 1.0;
    outliers += is_far(i) ? 1.0 : 0.0;
  });
  return outliers / judged;
}

/// Whether the residuals of the rows that have weight still hold signal: neighbours that do not tie
/// share a sign much more often than not.
bool leaves_signal(OrderedRows& rows) {
  double pairs = 0.0;
  double balance = 0.0;
  for_sample(1, rows.size(), kMostScaleRows, [&](std::size_t i) {
    const double counted =
        (rows.u()[i] > 0.0) & (rows.u()[i - 1] > 0.0) & (rows.y()[i] != rows.y()[i - 1]) ? 1.0
                                                                                         : 0.0;
    pairs += counted;
    balance += (rows.z()[i] > 0.0) == (rows.z()[i - 1] > 0.0) ? counted : -counted;
  });
  return 4.0 * balance > pairs;
}

}  // namespace

Neighbours screen(OrderedRows& rows) {
  const std::size_t n = rows.size();
  Neighbours neighbours{find_ties(rows), unlikely_run(n, 0.0), true};
  const Ties& ties = neighbours.ties;
  for (std::size_t i = 0; !std::isnan(ties.sentinel) && i < n; ++i)
    rows.u()[i] = rows.y()[i] == ties.sentinel ? 0.0 : 1.0;
  const double rounding = rounding_of_y(rows) + ties.allowance;
  std::shared_ptr<const Curve> curve;
  Robustness rule{HUGE_VAL, rounding, nullptr, 0};
  for (std::size_t block = std::min(n, kFirstBlock);; block = std::max<std::size_t>(3, block / 3)) {
    curve = median_curve(rows, block, curve.get());
    if (!curve) break;
    rows.find_residuals(*curve);
    const double parameters = static_cast<double>(n) / static_cast<double>(block);
    rule.reach = ties.widening * first_reach(rows, parameters, ties.sentinel);
    double share = scattered_share(rows, rule, ties.sentinel, [](std::size_t k) { return k; });
    if (const auto& order = rows.cycle().order; !order.empty()) {
      const auto by_phase = [&order](std::size_t k) { return order[k]; };
      share = std::min(share, scattered_share(rows, rule, ties.sentinel, by_phase));
    }
    neighbours.run = unlikely_run(n, share);
    // Among many outliers, only the model's own residuals are fine enough to tell them from signal.
    rule.misfit = neighbours.run > kLongerThanBurst ? nullptr : find_misfit(rows, neighbours, rule);
    reweigh(rows, Fit(curve, {}), rule);
    if (block <= 3 || (kLeastBlocks * block <= n && !leaves_signal(rows))) break;
  }
  // At an end, outliers need only be the majority of a few rows. The model will judge those.
  if (const std::size_t run = neighbours.run;
      run > kLongerThanBurst && 2 * kLeastBlocks * run <= n) {
    std::fill_n(rows.u(), run, 0.0);
    std::fill_n(rows.u() + n - run, run, 0.0);
  }
  neighbours.reach = rule.reach;
  return neighbours;
}

}  // namespace fastcurve::core
