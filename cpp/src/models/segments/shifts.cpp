#include "models/segments/shifts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "ranks/select.hpp"

namespace fastcurve::core::segments {
namespace {

// One for the level, and two for a place that is known far more sharply than a parameter is.
constexpr double kLevelParameters = 3.0;
// A jump that noise has made takes as much from the residuals by its place as by its level, and a
// real one nothing. Many false ones leave a correlation that shows without this allowance.
constexpr double kMostFreePlaces = 10.0;
// Of a squared normal value: its median, the limit for trimming, and the mean that leaves.
constexpr double kMedianSquare = 0.455;
constexpr double kLargestSquare = 9.0;
constexpr double kTrimmedSquare = 0.9733;

/// From the steps between neighbours, but for the largest, which are jumps.
double variance_of_steps(const SortedSeries& series, std::int64_t rows) {
  constexpr std::size_t kMostSampled = 63;
  const Series points = series.points();
  const std::size_t steps = points.size - 1;
  const auto square = [points](std::size_t i) {
    const double step = points.y[i + 1] - points.y[i];
    return step * step / (points.w != nullptr ? 1.0 / points.w[i] + 1.0 / points.w[i + 1] : 2.0);
  };
  std::array<double, kMostSampled> sample;
  const std::size_t count = std::min(steps, kMostSampled);
  for (std::size_t i = 0; i < count; ++i) sample[i] = square((2 * i + 1) * steps / (2 * count));
  const double usual = median(sample.data(), count, sample.data()) / kMedianSquare;
  // Where most steps are zero, as among small counts, the others are all the noise there is.
  const double most = usual > 0.0 || steps < kMostSampled ? kLargestSquare * usual : HUGE_VAL;
  const double kept =
      sum_over(0, steps, [&](std::size_t i) { return square(i) <= most ? square(i) : 0.0; });
  return (kept / kTrimmedSquare + series.least_rss()) / static_cast<double>(rows - 1);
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

/// Chooses under one reading of the noise after another, each from the residuals of the last.
class Chooser {
 public:
  Chooser(const Task& task, const SortedSeries& series, const Units& units, double rss_floor)
      : task_(task),
        series_(series),
        units_(units),
        rss_floor_(rss_floor),
        points_(series.points()),
        partitions_(points_, min_points(), rss_floor) {}

  /// With `hands_over`, it gives up, with no starts, once the residuals do not look plain.
  Starts choose(Evidence noise, bool hands_over) {
    const std::int64_t rows = task_.found.n;
    for (int round = 1;; ++round) {
      weigh(noise);
      const double price = noise.price(rows, kLevelParameters);
      Starts starts = at_price(price);
      const auto count = static_cast<double>(starts.size() - 1);
      const double parameters = count + std::min(count - 1.0, kMostFreePlaces);
      const ResidualSums residuals = residuals_of(series_, starts, levels_);
      seems_independent_ = looks_independent(residuals, rows, parameters);
      if (hands_over && !(seems_independent_ && looks_even(residuals))) return {};
      const Evidence found = noise.revised(residuals, rows, parameters);
      if (round == kMostChoices || found.agrees_with(noise) ||
          (count == 1 && found.price(rows, kLevelParameters) > price)) {
        return count > kMostLevels ? partitions_.with_at_most(kMostLevels) : starts;
      }
      noise = found;
    }
  }

  /// By the last residuals.
  bool seems_independent() const { return seems_independent_; }

 private:
  std::size_t min_points() const { return std::max<std::size_t>(task_.options.min_points, 1); }

  /// Divides the weights by the level of the noise.
  void weigh(const Evidence& noise) {
    if (!noise.level == levels_.empty()) return;
    points_ = series_.points();
    levels_.resize(noise.level ? points_.size : 0);
    weights_.resize(levels_.size());
    for (std::size_t i = 0; i < levels_.size(); ++i) {
      levels_[i] = noise.level(units_.to_table(series_.x()[i]));
      weights_[i] = points_[i].weight / levels_[i];
    }
    if (noise.level) points_.w = weights_.data();
    partitions_ = Partitions(points_, min_points(), rss_floor_);
  }

  /// A lone outlier is no level, unless the user allows levels of one point.
  Starts at_price(double price) const {
    Starts starts = partitions_.at_price(price);
    if (task_.options.min_points != 0) return starts;
    std::vector<double> y;
    Series points = points_;
    for (int pass = 0; pass < kMostChoices && flatten_spikes(series_, points, starts, y); ++pass) {
      points.y = y.data();
      starts = Partitions(points, 1, rss_floor_).at_price(price);
    }
    return starts;
  }

  const Task& task_;
  const SortedSeries& series_;
  const Units& units_;
  double rss_floor_;
  Series points_;
  std::vector<double> levels_;  // of the noise at each point; empty if it is even
  std::vector<double> weights_;
  Partitions partitions_;
  bool seems_independent_ = false;
};

}  // namespace

ResidualSums residuals_of(const SortedSeries& series, const Starts& starts,
                          const std::vector<double>& levels) {
  const Series points = series.points();
  ResidualSums sums(points.size);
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

// Levels are cheap to find, so plain noise is tried first. If it leaves residuals that bear it out,
// the finest scales could only be misled by the jumps.
Levels choose_levels(const Task& task, const SortedSeries& series, const Units& units,
                     double rss_floor) {
  Chooser chooser(task, series, units, rss_floor);
  Evidence plain;
  plain.variance = variance_of_steps(series, task.found.n);
  if (task.options.noise != NoiseMode::correlated) {
    Starts starts = chooser.choose(plain, task.examines_noise());
    if (!starts.empty()) return {std::move(starts), true};
  }
  Evidence fine = read_evidence(task.rows, task.found, units, task.options.noise);
  if (chooser.seems_independent() || (fine.factor == 1.0 && !fine.level)) {
    fine.variance = plain.variance;
    fine.factor = 1.0;
  }
  return {chooser.choose(fine, false)};
}

}  // namespace fastcurve::core::segments
