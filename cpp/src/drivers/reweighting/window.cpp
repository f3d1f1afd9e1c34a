#include "drivers/reweighting/window.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "inference/length.hpp"
#include "linalg/scaling.hpp"
#include "rows/rows.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Beside kNoWeightFrom by more than rounding.
constexpr double kSurelyWeighed = 0.999 * kNoWeightFrom;
constexpr double kSurelyRejected = 1.001 * kNoWeightFrom;

/// Calls take(i, ratio) with the ratio that `Robustness` describes, for each residual whose ratio
/// may be over `least`. The scale alone rules out most, and NaN.
template <class Take>
void for_large_ratios(const Fit& fit, const Robustness& rule, const double* x, const double* z,
                      const double* root_w, std::size_t n, double least, const Take& take) {
  const double bound = least * rule.reach;
  for (std::size_t at = 0; at < n;) {
    std::array<std::size_t, kLengthRun> doubtful;
    std::size_t count = 0;
    while (at < n && count < kLengthRun / 2) {
      for (const std::size_t end = std::min(n, at + kLengthRun - count); at < end; ++at) {
        doubtful[count] = at;
        count += std::abs(z[at]) > bound ? 1 : 0;
      }
    }
    if (count == 0) return;
    std::array<double, kLengthRun> where;
    std::array<double, kLengthRun> error{};
    std::array<double, kLengthRun> misfit{};
    for (std::size_t k = 0; k < count; ++k) where[k] = x[doubtful[k]];
    if (fit.has_uncertainty() && rule.reach > 0.0) {
      root_sum_squares(fit.uncertainty().components, where.data(), count, error.data());
    }
    if (rule.misfit) rule.misfit->evaluate_tile(where.data(), count, misfit.data());
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t i = doubtful[k];
      const double root = root_w != nullptr ? root_w[i] : 1.0;
      const double slack = misfit[k] + root * rule.rounding;
      // The plain sum of the terms is at least their length, and settles gross outliers.
      const double sum = rule.reach * (1.0 + root * error[k]) + std::abs(slack);
      if (std::abs(z[i]) > kSurelyRejected * sum) {
        take(i, HUGE_VAL);
      } else {
        take(i, std::abs(z[i]) / length(rule.reach * length(1.0, root * error[k]), slack));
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

void weigh(const Fit& fit, const Robustness& rule, const double* x, const double* z,
           const double* root_w, std::size_t n, double* u) {
  std::fill_n(u, n, 1.0);
  for_large_ratios(fit, rule, x, z, root_w, n, kFullWeightUpTo,
                   [u](std::size_t i, double ratio) { u[i] = window(ratio); });
}

void Fit::find_outliers(const Data& data, bool* is_outlier) const {
  if (!reweighting_.robustness) throw std::logic_error("only a robust fit has outliers");
  require_weighting(data.weighting, "telling outliers needs the same");
  const Rows rows(data);
  // Against an estimated scale, a known sigma is the weight (scale / sigma)^2.
  const bool relative =
      data.weighting == Weighting::sigma && statistics_.weighting != Weighting::sigma;
  const double unit =
      power_of_two(rows.weight_exponent() / 2) * (relative ? statistics_.residual_std : 1.0);
  for_each_run(rows.size(), 3.0,
               [&, &rule = *reweighting_.robustness](std::size_t begin, std::size_t end) {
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
                   for_large_ratios(
                       *this, rule, tile.x, z.data(), root_w, tile.n, kSurelyWeighed,
                       [marks](std::size_t i, double ratio) { marks[i] = window(ratio) == 0.0; });
                 });
               });
}

}  // namespace fastcurve::core
