#include "inference/fine_level.hpp"

#include <algorithm>
#include <cmath>

#include "inference/level.hpp"
#include "simd/kernels/noise_gate.hpp"

namespace fastcurve::core {
namespace {

double middle_of(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// Whether the values, each with at least this variance, follow a slow curve.
bool differ_clearly(const std::vector<double>& values, double least_variance) {
  const double mean = mean_of(values);
  simd::LevelTest<double> test;
  double scatter = 0.0;
  for (std::size_t j = 0; j < values.size(); ++j) {
    test.add(values[j] - mean, static_cast<double>(j) + 0.5);
    if (j > 0) scatter += 0.5 * (values[j] - values[j - 1]) * (values[j] - values[j - 1]);
  }
  const auto n = static_cast<double>(values.size());
  // Among few values, the change itself would pass for scatter.
  const double most = std::max(3.0, n / 2.0) * least_variance;
  return test.evidence(n, std::clamp(scatter / (n - 1.0), least_variance, most)) > 1.0;
}

}  // namespace

std::shared_ptr<const Curve> fine_level(const Places& places, const BlockMeans& blocks,
                                        const std::vector<double>& squares, double least,
                                        Interval domain) {
  constexpr std::size_t kLeastStretch = 16;
  constexpr std::size_t kMostStretches = 32;
  const std::size_t count = std::min(kMostStretches, squares.size() / kLeastStretch);
  if (count < 4) return nullptr;
  const double freedom = static_cast<double>(squares.size()) / static_cast<double>(count) *
                         kTrimmedEfficiency / kDifferenceOverlap;
  const auto variance_of = [&](const std::vector<double>& all, std::size_t j) {
    const std::size_t begin = j * all.size() / count;
    return trimmed_variance(all.data() + begin, (j + 1) * all.size() / count - begin, least);
  };
  std::vector<LevelReading> readings;
  std::vector<double> logs;
  for (std::size_t j = 0; j < count; ++j) {
    readings.push_back({places.all[(2 * j + 1) * places.all.size() / (2 * count)].x,
                        variance_of(squares, j), freedom});
    logs.push_back(std::log(readings.back().square));
  }
  const double expected = 2.0 * (freedom + 1.0) / (freedom * freedom) + 0.01;
  if (!differ_clearly(logs, expected)) return nullptr;

  // Noise keeps its proportion from one scale to the next. Where signal has reached down to the
  // finest, it does not, and that stretch is taken to be as the quieter ones are.
  const std::vector<double> coarser = third_differences(blocks.joined(1, 1), 2).squares;
  if (coarser.size() < count) return nullptr;
  std::vector<double> rises(count);
  for (std::size_t j = 0; j < count; ++j) rises[j] = std::log(variance_of(coarser, j)) - logs[j];
  std::vector<double> telling;  // a stretch without noise has no proportion
  for (std::size_t j = 0; j < count; ++j) {
    if (readings[j].square > least) telling.push_back(rises[j]);
  }
  const double usual_rise = telling.empty() ? 0.0 : middle_of(telling);
  const double quiet = middle_of(logs);
  for (std::size_t j = 0; j < count; ++j) {
    const double gap = rises[j] - usual_rise;
    if (gap * gap > simd::kClearScore * expected) logs[j] = std::min(logs[j], quiet);
    readings[j].square = std::exp(logs[j]);
  }
  return differ_clearly(logs, expected) ? fit_level(readings, domain).curve : nullptr;
}

double level_out(const Curve& level, const Places& places, BlockMeans& blocks) {
  std::vector<double> x(places.all.size());
  std::vector<double> values(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = places.all[i].x;
  level.evaluate_tile(x.data(), x.size(), values.data());
  for (double& value : values) value *= value;
  const double mean = mean_of(values);
  // A stretch without noise, as of clipped y, says nothing of the rest.
  constexpr double kSilentShare = 1e-5;
  BlockMeans noisy{{}, {}, {}, {}};
  auto start = blocks.starts.begin();
  for (std::size_t i = 0; i < x.size(); ++i) {
    const bool silent = values[i] < kSilentShare * mean;
    if (silent || i == *start) noisy.starts.push_back(noisy.x.size());
    while (*start == i) ++start;
    if (silent) continue;
    noisy.x.push_back(blocks.x[i]);
    noisy.y.push_back(blocks.y[i]);
    noisy.spread.push_back(blocks.spread[i] * values[i] / mean);
  }
  noisy.starts.push_back(noisy.x.size());
  blocks = std::move(noisy);
  return mean;
}

}  // namespace fastcurve::core
