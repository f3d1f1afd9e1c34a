#include "drivers/reweighting/scale.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "drivers/reweighting/window.hpp"
#include "inference/student.hpp"
#include "ranks/select.hpp"

namespace fastcurve::core {
namespace {

// Of the size of y. A fit can lose several digits to its conditioning.
constexpr double kRoundingOfY = 0x1p-36;
// Even exponential noise leaves a smaller share of the rows just beyond a normal window.
constexpr double kMostInTail = 0.08;

/// What Student's t makes of three standard deviations, over three.
double widening(double freedom) {
  if (freedom > 30.0) return 1.0 + (2.5 + 6.125 / freedom) / freedom;  // Fisher's expansion
  return two_sided_t(std::erf(3.0 / std::sqrt(2.0)), freedom) / 3.0;
}

/// E[u z^2] / E[u] for standard normal z: by how much the window shrinks the variance.
double shrinkage(double widened) {
  double weight = 0.0;
  double variance = 0.0;
  for (int k = 0; k < 24; ++k) {
    const double z = 0.25 * (k + 0.5);
    const double density = window(z / widened) * std::exp(-0.5 * z * z);
    weight += density;
    variance += density * z * z;
  }
  return variance / weight;
}

std::vector<double> residual_sizes(OrderedRows& rows, double sentinel) {
  std::vector<double> sizes;
  sizes.reserve(std::min(rows.size(), kMostScaleRows));
  for_sample(0, rows.size(), kMostScaleRows, [&](std::size_t i) {
    if (rows.y()[i] != sentinel) sizes.push_back(std::min(HUGE_VAL, std::abs(rows.z()[i])));
  });
  return sizes;
}

/// The median of the sizes that are left when the curve has taken the smallest for its parameters.
double majority_size(std::vector<double> sizes, double parameters) {
  const std::size_t extra = std::min(sizes.size() - 1, static_cast<std::size_t>(parameters));
  sizes.resize(sizes.size() + extra, HUGE_VAL);
  return median(sizes.data(), sizes.size(), sizes.data());
}

/// The skewness of noise whose long tail the window must make room for. Outliers on one side skew
/// the residuals too, but many of them lie just beyond the window.
double skew_of_noise(const ResidualShape& shape) {
  const double clear = std::abs(shape.skew) - std::sqrt(6.0 / shape.count);
  if (shape.is_smooth || !(clear > 0.0)) return 0.0;
  return std::min(clear, 3.0) * std::max(0.0, 1.0 - shape.beyond / kMostInTail);
}

}  // namespace

ResidualShape find_shape(OrderedRows& rows, double scale) {
  double sums[4] = {};  // of the powers
  double lagged = 0.0;
  double beyond = 0.0;
  const double per_scale = 1.0 / scale;
  const double* u = rows.u();
  const double* residuals = rows.z();
  for_sample(1, rows.size(), kMostScaleRows, [&](std::size_t i) {
    const double size = residuals[i] * per_scale;
    beyond += std::abs(size) < 3.0 * kNoWeightFrom ? 1.0 - u[i] : 0.0;
    const double z = u[i] > 0.0 ? size : 0.0;
    double term = u[i];
    for (int k = 0; k < 4; ++k, term *= z) sums[k] += term;
    lagged += z * (u[i - 1] > 0.0 ? residuals[i - 1] * per_scale : 0.0);
  });
  return {sums[0], sums[3] / sums[2] * std::sqrt(sums[0] / sums[2]), 4.0 * lagged > sums[2],
          beyond / sums[0]};
}

double nearest_quarter(OrderedRows& rows) {
  std::vector<double> sizes = residual_sizes(rows, NAN);
  const auto quarter = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() / 4);
  std::nth_element(sizes.begin(), quarter, sizes.end());
  return *quarter;
}

double majority_residual(OrderedRows& rows, double parameters) {
  return majority_size(residual_sizes(rows, NAN), parameters);
}

// The scale is that of the residuals within twice itself, which 30% of outliers only 6 deviations
// away do not inflate as they do the median.
double first_reach(OrderedRows& rows, double parameters, double sentinel) {
  constexpr double kVarianceWithinTwo = 0.77374;
  const std::vector<double> sizes = residual_sizes(rows, sentinel);
  const auto count = static_cast<double>(sizes.size());
  parameters *= count / static_cast<double>(rows.size());
  const double freedom = 0.5 * (count - parameters);
  if (freedom < 0.5) return HUGE_VAL;
  double scale = majority_size(sizes, parameters) / kNormalQuartile;
  for (double last = HUGE_VAL; std::isnormal(scale) && scale < 0.95 * last;) {
    double squares = 0.0;
    double within = -parameters;
    const double per_scale = 1.0 / scale;
    for (const double size : sizes) {
      const double ratio = size * per_scale;
      squares += ratio < 2.0 ? ratio * ratio : 0.0;
      within += ratio < 2.0 ? 1.0 : 0.0;
    }
    if (within <= freedom) break;
    last = scale;
    scale *= std::sqrt(squares / within / kVarianceWithinTwo);
  }
  return scale * widening(std::max(1.0, freedom));
}

Scale fitted_scale(OrderedRows& rows, const Statistics& statistics, double weight) {
  const double freedom = weight - statistics.edf;
  if (!(freedom >= 0.5) || std::isnan(statistics.residual_std)) return {NAN, HUGE_VAL};
  // A skewness g moves the quantile z out by g (z^2 - 1) / 6 (Cornish and Fisher).
  const double widened =
      widening(freedom) * (1.0 + 0.5 * skew_of_noise(find_shape(rows, statistics.residual_std)));
  const double deviation =
      statistics.residual_std * std::sqrt((static_cast<double>(statistics.n) - statistics.edf) /
                                          freedom / shrinkage(widened));
  return {deviation, deviation * widened};
}

double rounding_of_y(OrderedRows& rows) {
  std::vector<double> levels;
  for_sample(0, rows.size(), 63, [&](std::size_t i) { levels.push_back(rows.y()[i]); });
  const double middle = median(levels.data(), levels.size(), levels.data());
  levels.clear();
  for_sample(0, rows.size(), 63,
             [&](std::size_t i) { levels.push_back(std::abs(0.5 * rows.y()[i] - 0.5 * middle)); });
  return kRoundingOfY *
         (8.0 * median(levels.data(), levels.size(), levels.data()) + 0x1p-11 * std::abs(middle));
}

}  // namespace fastcurve::core
