#include "models/segments/shifts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "ranks/select.hpp"

namespace fastcurve::core::segments {
namespace {

// One for the level, and two for a place that is known far more sharply than a parameter is.
constexpr double kLevelParameters = 3.0;
// Below this, one jump spoils most of the third differences that the finest scales rest on.
constexpr std::size_t kFewPoints = 32;
constexpr double kMedianOfSquaredNormal = 0.455;

double variance_of_few(const Series& points) {
  std::vector<double> squares(points.size - 1);
  for (std::size_t i = 1; i < points.size; ++i) squares[i - 1] = (points[i - 1] + points[i]).rss;
  return median(squares.data(), squares.size(), squares.data()) / kMedianOfSquaredNormal;
}

/// Draws each level of one row that stands out from both neighbours back to the nearer of them.
/// Returns whether there was any. `y` is empty or holds those of `points`.
bool flatten_spikes(const SortedSeries& series, const Series& points, const Starts& starts,
                    std::vector<double>& y) {
  const std::size_t count = starts.size() - 1;
  const auto level = [&](std::size_t j) { return points.range(starts[j], starts[j + 1]).mean; };
  bool any = false;
  for (std::size_t j = 0; j < count && count > 1; ++j) {
    const std::size_t point = starts[j];
    if (starts[j + 1] > point + 1 || !series.is_one_row(point)) continue;
    const double before = level(j > 0 ? j - 1 : j + 1);
    const double after = level(j + 1 < count ? j + 1 : j - 1);
    const double drawn =
        std::clamp(points.y[point], std::min(before, after), std::max(before, after));
    if (drawn == points.y[point]) continue;
    if (y.empty()) y.assign(points.y, points.y + points.size);
    y[point] = drawn;
    any = true;
  }
  return any;
}

/// A lone outlier is no level, unless the user allows levels of one point.
Starts without_spikes(const SortedSeries& series, Series points, Starts starts, double price,
                      double rss_floor) {
  std::vector<double> y;
  for (int pass = 0; pass < kMostChoices && flatten_spikes(series, points, starts, y); ++pass) {
    points.y = y.data();
    starts = Partitions(points, 1, rss_floor).at_price(price);
  }
  return starts;
}

}  // namespace

ResidualSums residuals_of(const SortedSeries& series, const Starts& starts,
                          const std::vector<double>& levels) {
  const Series points = series.points();
  ResidualSums sums;
  sums.within = series.least_rss();
  for (std::size_t j = 0; j + 1 < starts.size(); ++j) {
    const double mean = points.mean(starts[j], starts[j + 1]).mean;
    for (std::size_t i = starts[j]; i < starts[j + 1]; ++i) {
      sums.add((points.w != nullptr ? std::sqrt(points.w[i]) : 1.0) * (points.y[i] - mean),
               levels.empty() ? 1.0 : levels[i]);
    }
  }
  return sums;
}

Starts choose_levels(const Task& task, const SortedSeries& series, const Units& units,
                     double rss_floor) {
  const std::int64_t rows = task.found.n;
  const auto min_points = std::max<std::size_t>(task.options.min_points, 1);
  Series points = series.points();
  Evidence noise = read_evidence(task.rows, task.found, units, task.options.noise);
  if (points.size < kFewPoints && series.least_rss() == 0.0) {
    noise.variance = variance_of_few(points);
  }
  std::vector<double> levels(noise.level ? points.size : 0);
  std::vector<double> evened(levels.size());
  for (std::size_t i = 0; i < levels.size(); ++i) {
    levels[i] = noise.level(units.to_table(series.x()[i]));
    evened[i] = points[i].weight / levels[i];
  }
  if (noise.level) points.w = evened.data();

  Partitions partitions(points, min_points, rss_floor);
  for (int round = 1;; ++round) {
    const double price = noise.price(rows, kLevelParameters);
    Starts starts = partitions.at_price(price);
    if (task.options.min_points == 0) {
      starts = without_spikes(series, points, std::move(starts), price, rss_floor);
    }
    const auto count = static_cast<double>(starts.size() - 1);
    const Evidence found = noise.revised(residuals_of(series, starts, levels), rows, 2 * count - 1);
    const bool is_settled =
        found.agrees_with(noise) || (count == 1 && found.price(rows, kLevelParameters) > price);
    if (is_settled || round == kMostChoices) {
      return count > kMostLevels ? partitions.with_at_most(kMostLevels) : starts;
    }
    if (noise.level && !found.level) {
      levels.clear();
      partitions = Partitions(points = series.points(), min_points, rss_floor);
    }
    noise = found;
  }
}

}  // namespace fastcurve::core::segments
