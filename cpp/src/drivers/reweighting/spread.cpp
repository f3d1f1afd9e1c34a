#include "drivers/reweighting/spread.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "inference/student.hpp"
#include "ranks/select.hpp"

namespace fastcurve::core {
namespace {

// A residual counts toward a scale up to this many times the median.
constexpr double kMostMedians = 4.0;
// No stretch gets a scale under this share of the mean, even if the curve meets all of its rows.
constexpr double kLeastScale = 0.01;

double normal_quantile_size(double share) {
  const double level = std::abs(2.0 * share - 1.0);
  return level > 0.0 ? two_sided_t(std::min(level, 1.0 - 0x1p-53), HUGE_VAL) : 0.0;
}

/// The mean of the sizes, capped unless most are zero. Reorders `scratch`.
double capped_mean(const std::vector<double>& sizes, std::vector<double>& scratch) {
  scratch.resize(sizes.size());
  const double middle = median(sizes.data(), sizes.size(), scratch.data());
  const double cap = middle > 0.0 ? kMostMedians * middle : HUGE_VAL;
  const double share = 1.0 / static_cast<double>(sizes.size());
  double mean = 0.0;
  for (const double size : sizes) mean += std::min(size, cap) * share;
  return mean;
}

/// Draws noisy logarithms toward their least-squares line, and that toward their mean, as far as
/// noise of this variance explains the differences (James and Stein).
void shrink(std::vector<double>& logs, double variance) {
  const auto count = static_cast<double>(logs.size());
  const double mean = std::accumulate(logs.begin(), logs.end(), 0.0) / count;
  const auto place = [&](std::size_t b) { return static_cast<double>(b) - 0.5 * (count - 1.0); };
  double moment = 0.0;
  double inertia = 0.0;
  for (std::size_t b = 0; b < logs.size(); ++b) {
    moment += place(b) * logs[b];
    inertia += place(b) * place(b);
  }
  const double slope = inertia > 0.0 ? moment / inertia : 0.0;
  double rest = 0.0;
  for (std::size_t b = 0; b < logs.size(); ++b) {
    logs[b] -= mean + slope * place(b);
    rest += logs[b] * logs[b];
  }
  const auto kept = [variance](double squares, double freedom) {
    const double chance = (freedom + 2.0 * std::sqrt(2.0 * freedom)) * variance;
    return squares > chance ? 1.0 - chance / squares : 0.0;
  };
  const double of_slope = kept(slope * moment, 1.0);
  const double of_rest = kept(rest, std::max(1.0, count - 2.0));
  for (std::size_t b = 0; b < logs.size(); ++b)
    logs[b] = mean + of_slope * slope * place(b) + of_rest * logs[b];
}

}  // namespace

double normal_density_at(double share) {
  constexpr double kRootOfTwoPi = 2.5066282746310002;
  const double z = normal_quantile_size(share);
  return std::exp(-0.5 * z * z) / kRootOfTwoPi;
}

double rough_noise(const OrderedRows& rows) {
  if (rows.size() < 3) return 1.0;
  const double* y = rows.y();
  std::vector<double> sizes;
  std::vector<double> scratch;
  for_sample(1, rows.size() - 1, kMostScaleRows, [&](std::size_t i) {
    sizes.push_back(std::abs(0.5 * y[i] - 0.25 * y[i - 1] - 0.25 * y[i + 1]));
  });
  // Half of a point's distance from its neighbours' midpoint has a mean size of 0.49 deviations.
  const double found = 2.0 * capped_mean(sizes, scratch);
  const double range = std::abs(0.5 * y[rows.size() - 1] - 0.5 * y[0]);
  return std::isnormal(found) ? found : std::isnormal(range) ? range : 1.0;
}

bool find_local_scale(const OrderedRows& rows, const double* curve, double* scale) {
  const std::size_t n = rows.size();
  const auto blocks = static_cast<std::size_t>(std::round(std::cbrt(static_cast<double>(n))));
  const std::size_t most = std::max<std::size_t>(64, 2 * kMostScaleRows / blocks);
  std::vector<double> levels(blocks);
  std::vector<double> sizes;
  std::vector<double> scratch;
  double mean = 0.0;
  for (std::size_t b = 0; b < blocks; ++b) {
    sizes.clear();
    for_sample(b * n / blocks, (b + 1) * n / blocks, most,
               [&](std::size_t i) { sizes.push_back(std::abs(rows.y()[i] - curve[i])); });
    levels[b] = capped_mean(sizes, scratch);
    mean += levels[b] / static_cast<double>(blocks);
  }
  if (!std::isnormal(mean)) {
    for (std::size_t i = 0; i < n; ++i) mean = std::max(mean, std::abs(rows.y()[i] - curve[i]));
    if (!std::isnormal(mean)) return false;
  }
  for (double& level : levels) level = std::log(std::max(level / mean, kLeastScale));
  shrink(levels, 1.0 / static_cast<double>(sizes.size()));  // as for exponential sizes
  for (double& level : levels) level = mean * std::exp(level);

  std::fill_n(scale, n, levels.back());
  for (std::size_t b = 0, begin = 0; b < blocks; ++b) {
    const std::size_t end = (2 * b + 1) * n / (2 * blocks);
    const double from = levels[b > 0 ? b - 1 : 0];
    const double step = (levels[b] - from) / std::max(1.0, static_cast<double>(end - begin));
    for (std::size_t i = begin; i < end; ++i) scale[i] = from + step * static_cast<int>(i - begin);
    begin = end;
  }
  return true;
}

Spread find_spread(const OrderedRows& rows, const double* curve, const double* scale, double share,
                   double edf) {
  std::vector<double> values;
  std::vector<double> roots;
  for_sample(0, rows.size(), kMostScaleRows, [&](std::size_t i) {
    values.push_back(std::clamp((rows.y()[i] - curve[i]) / scale[i], -1e100, 1e100));
    if (rows.root_w() != nullptr) roots.push_back(rows.root_w()[i]);
  });
  const auto count = static_cast<double>(values.size());
  // Hall and Sheather's window for a 95% interval. The rows that the curve has drawn to itself,
  // about one for each degree of freedom, say nothing of the density.
  const double z = normal_quantile_size(share);
  const double density = normal_density_at(share);
  const double window = std::cbrt(5.76 * density * density / (2.0 * z * z + 1.0) / count);
  const double drawn = 0.5 * edf * count / static_cast<double>(rows.size());
  const double centre = share * (count - 1.0);
  const double reach = std::max(1.0, window * count) + drawn;
  const double first = std::max(0.0, std::floor(centre - reach));
  const double last = std::min(count - 1.0, std::ceil(centre + reach));

  std::vector<double> ranked = values;
  const auto at = [&](double rank) { return ranked.begin() + static_cast<std::ptrdiff_t>(rank); };
  std::nth_element(ranked.begin(), at(first), ranked.end());
  const double lower = *at(first);
  std::nth_element(at(first), at(last), ranked.end());
  const double upper = *at(last);
  std::nth_element(at(first), at(centre + 0.5), at(last) + 1);

  double inside = std::max(1.0, last - first - drawn) / count;
  if (!roots.empty()) {  // heavy rows may lie closer to the curve than light ones
    const double largest = *std::max_element(roots.begin(), roots.end());
    double all = 0.0;
    double close = 0.0;
    for (std::size_t k = 0; k < roots.size(); ++k) {
      const double w = (roots[k] / largest) * (roots[k] / largest);
      all += w;
      close += values[k] >= lower && values[k] <= upper ? w : 0.0;
    }
    inside *= std::clamp(close / (last - first + 1.0) / (all / count), 0.1, 10.0);
  }
  // Where many rows tie on the curve, the density has no bound.
  const double sparsity = std::max((upper - lower) / inside, kLeastScale / density);
  return {*at(centre + 0.5), sparsity, sparsity * std::min(window, std::min(share, 1.0 - share))};
}

std::vector<double> tamed_y(OrderedRows& rows, const Curve& curve, double share) {
  const std::size_t n = rows.size();
  if (std::find(rows.u(), rows.u() + n, 0.0) == rows.u() + n) return {};
  double* centre = rows.z();
  curve.evaluate(rows.x(), n, centre);
  std::vector<double> y(n);
  const double* scale = y.data();
  if (!find_local_scale(rows, centre, y.data())) return {};
  const double lower = find_spread(rows, centre, scale, 0.25 * share, 0.0).quantile;
  const double upper = find_spread(rows, centre, scale, 0.75 + 0.25 * share, 0.0).quantile;
  const double bound = kMostMedians * std::max({1.0, -lower, upper});
  for (std::size_t i = 0; i < n; ++i) {
    const double reach = rows.u()[i] == 0.0 ? bound * scale[i] : HUGE_VAL;
    y[i] = std::max(centre[i] - reach, std::min(rows.y()[i], centre[i] + reach));
  }
  return y;
}

}  // namespace fastcurve::core
