#include "robust/window.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fit/length.hpp"
#include "input/rows.hpp"
#include "linalg/scaling.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {

void standardise(const Curve& curve, const double* x, const double* y, const double* root_w,
                 std::size_t n, double* z) {
  curve.evaluate_tile(x, n, z);
  for (std::size_t i = 0; i < n; ++i) z[i] = (y[i] - z[i]) * (root_w != nullptr ? root_w[i] : 1.0);
}

void weigh(const Fit& fit, const Robustness& rule, const double* x, const double* z,
           const double* root_w, std::size_t n, double* u) {
  const double centre = kFullWeightUpTo * rule.reach;
  for (std::size_t at = 0; at < n; at += kLengthRun) {
    // Most residuals get full weight by the scale alone. Only the others need the further terms.
    std::array<std::size_t, kLengthRun> doubtful;
    std::size_t count = 0;
    for (std::size_t i = at; i < std::min(n, at + kLengthRun); ++i) {
      u[i] = 1.0;
      doubtful[count] = i;
      count += std::abs(z[i]) > centre ? 1 : 0;
    }
    if (count == 0) continue;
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
      const double noise = rule.reach * length(1.0, root * error[k]);
      u[i] = window(std::abs(z[i]) / length(noise, misfit[k] + root * rule.rounding));
    }
  }
}

void Fit::find_outliers(const Data& data, bool* is_outlier) const {
  if (!robustness_) throw std::logic_error("only a robust fit has outliers");
  if (data.weighting == Weighting::none && statistics_.weighting != Weighting::none) {
    refuse("the points of this fit differ in noise, so telling outliers needs theirs: pass ",
           statistics_.weighting == Weighting::sigma ? "sigma" : "weights");
  }
  const Rows rows(data);
  // Against an estimated scale, a known sigma is the weight (scale / sigma)^2.
  const bool relative =
      data.weighting == Weighting::sigma && statistics_.weighting != Weighting::sigma;
  const double unit =
      power_of_two(rows.weight_exponent() / 2) * (relative ? statistics_.residual_std : 1.0);
  rows.validate();
  for_each_run(rows.size(), 3.0, [&, &rule = *robustness_](std::size_t begin, std::size_t end) {
    std::vector<double> space(3 * std::min(Rows::kTileRows, end - begin));
    rows.for_each_tile(begin, end, [&](const simd::Tile& tile, std::size_t first_row) {
      double* root_w = space.data();
      double* z = root_w + tile.n;
      double* u = z + tile.n;
      for (std::size_t i = 0; i < tile.n; ++i)
        root_w[i] = tile.w != nullptr ? std::sqrt(tile.w[i]) * unit : 1.0;
      standardise(*curve_, tile.x, tile.y, root_w, tile.n, z);
      weigh(*this, rule, tile.x, z, root_w, tile.n, u);  // NaN gets full weight
      for (std::size_t i = 0; i < tile.n; ++i) is_outlier[first_row + i] = u[i] == 0.0;
    });
  });
}

}  // namespace fastcurve::core
