#include "drivers/reweighting/window.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "inference/length.hpp"
#include "linalg/scaling.hpp"
#include "rows/reduce.hpp"
#include "rows/rows.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Beside kNoWeightFrom by more than rounding.
constexpr double kSurelyWeighed = 0.999 * kNoWeightFrom;
constexpr double kSurelyRejected = 1.001 * kNoWeightFrom;

/// Calls take(i, ratio) with the ratio that `Robustness` describes, for each row that is chosen(i).
template <class Chosen, class Take>
void for_ratios(const Fit& fit, const Robustness& rule, const double* x, const double* z,
                const double* root_w, std::size_t n, const Chosen& chosen, const Take& take) {
  for (std::size_t at = 0; at < n;) {
    std::array<std::size_t, kLengthRun> doubtful;
    std::size_t count = 0;
    while (at < n && count < kLengthRun / 2) {
      for (const std::size_t end = std::min(n, at + kLengthRun - count); at < end; ++at) {
        doubtful[count] = at;
        count += chosen(at) ? 1 : 0;
      }
    }
    if (count == 0) return;
    std::array<double, kLengthRun> where;
    std::array<double, kLengthRun> error{};
    std::array<double, kLengthRun> misfit{};
    for (std::size_t k = 0; k < count; ++k) where[k] = x[doubtful[k]];
    if (fit.has_uncertainty() && rule.reach > 0.0 && !std::isnan(fit.statistics().noise())) {
      root_sum_squares(fit.uncertainty().components, where.data(), count, error.data());
    }
    if (rule.misfit) rule.misfit->evaluate_tile(where.data(), count, misfit.data());
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t i = doubtful[k];
      const double root = root_w != nullptr ? root_w[i] : 1.0;
      const double size = std::abs(z[i]);
      const double slack = root * rule.rounding;
      // The plain sum of the terms is at least their length, and settles gross outliers.
      const double sum = rule.reach * (1.0 + root * error[k]) + std::abs(misfit[k]) + slack;
      if (size > kSurelyRejected * sum) {
        take(i, HUGE_VAL);
      } else if (size == 0.0 || rule.reach == HUGE_VAL) {
        take(i, 0.0);
      } else {
        take(i, size / (length(rule.reach * length(1.0, root * error[k]), misfit[k]) + slack));
      }
    }
  }
}

}  // namespace

void standardise(const Curve& curve, const double* x, const double* y, const double* root_w,
                 std::size_t n, double* z) {
  curve.evaluate_tile(x, n, z);
  for (std::size_t i = 0; i < n; ++i) z[i] = (y[i] - z[i]) * (root_w != nullptr ? root_w[i] : 1.0);
}

Tally count_weights(OrderedRows& rows) {
  Tally tally;
  const double* u = rows.u();
  for (std::size_t i = 0, n = rows.size(); i < n; ++i) {
    tally.lost += 1.0 - u[i];
    tally.zeros += u[i] == 0.0 ? 1.0 : 0.0;
  }
  return tally;
}

Tally reweigh(OrderedRows& rows, const Fit& fit, const Robustness& rule, bool may_rise) {
  const auto of_range = [&](std::size_t begin, std::size_t end) {
    Tally tally;
    double* u = rows.u() + begin;
    const double* z = rows.z() + begin;
    const auto doubtful = [&, bound = kFullWeightUpTo * rule.reach](std::size_t i) {
      return (std::abs(z[i]) > bound) | (u[i] != 1.0);
    };
    const auto take = [&](std::size_t i, double ratio) {
      const double deserved = window(ratio);
      const double fresh = may_rise ? deserved : std::min(deserved, u[i]);
      tally.lost += 1.0 - fresh;
      tally.zeros += deserved == 0.0 ? 1.0 : 0.0;
      if (fresh == u[i]) return;
      const double change = (fresh - std::exchange(u[i], fresh)) * z[i] /
                            (rule.reach + rows.root(begin + i) * rule.rounding);
      tally.squared_change += std::isnan(change) ? 0.0 : change * change;
    };
    for_ratios(fit, rule, rows.x() + begin, z, rows.root_w(begin), end - begin, doubtful, take);
    return tally;
  };
  return reduce(rows.size(), 3.0, of_range, [](Tally& total, const Tally& part) {
    total = {total.lost + part.lost, total.zeros + part.zeros,
             total.squared_change + part.squared_change};
  });
}

void Fit::find_outliers(const Data& data, bool* is_outlier) const {
  if (!reweighting_.robustness) throw std::logic_error("only a robust fit has outliers");
  const Robustness& rule = *reweighting_.robustness;
  require_weighting(data.weighting, "telling outliers needs the same");
  const Rows rows(data);
  // Against an estimated scale, a known sigma is the weight (scale / sigma)^2.
  const bool relative =
      data.weighting == Weighting::sigma && statistics_.weighting != Weighting::sigma;
  const double unit =
      power_of_two(rows.weight_exponent() / 2) * (relative ? statistics_.residual_std : 1.0);
  for_each_run(rows.size(), 3.0, [&](std::size_t begin, std::size_t end) {
    Points space;
    rows.for_each_tile(begin, end, [&](const simd::Tile& tile, std::size_t first_row) {
      rows.checked(tile, first_row, space);
      std::array<double, Rows::kTileRows> roots;
      std::array<double, Rows::kTileRows> z;
      const double* root_w = tile.w != nullptr ? roots.data() : nullptr;
      for (std::size_t i = 0; root_w != nullptr && i < tile.n; ++i)
        roots[i] = std::sqrt(tile.w[i]) * unit;
      standardise(*curve_, tile.x, tile.y, root_w, tile.n, z.data());
      bool* marks = is_outlier + first_row;
      std::fill_n(marks, tile.n, false);
      for_ratios(
          *this, rule, tile.x, z.data(), root_w, tile.n,
          [&](std::size_t i) { return std::abs(z[i]) > kSurelyWeighed * rule.reach; },
          [marks](std::size_t i, double ratio) { marks[i] = window(ratio) == 0.0; });
    });
  });
}

}  // namespace fastcurve::core
