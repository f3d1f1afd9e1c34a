#include "models/segments/levels.hpp"

#include <algorithm>
#include <utility>

#include "models/segments/shifts.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core::segments {
namespace {

Starts given_starts(const Task& task, const SortedSeries& series) {
  const double* x = series.x();
  const std::size_t size = series.points().size;
  Starts starts{0};
  for (std::size_t j = 1; j + 1 < task.given.size(); ++j) {
    starts.push_back(std::lower_bound(x, x + size, task.given[j]) - x);
    if (starts[j] == starts[j - 1]) {
      refuse<Undetermined>("no x lies between the breakpoints ",
                           task.options.text_of(task.given[j - 1]), " and ",
                           task.options.text_of(task.given[j]), "; remove or move one");
    }
  }
  starts.push_back(size);
  return starts;
}

Levels searched_levels(const Task& task, const SortedSeries& series, const Units& units,
                       double rss_floor) {
  const std::size_t size = series.points().size;
  const auto min_points = std::max<std::size_t>(task.options.min_points, 1);
  const std::size_t count =
      task.keeps_count ? task.previous->levels().size() : task.options.segments;
  if (const std::size_t least = std::max<std::size_t>(count, 1); min_points > size / least) {
    refuse<Undetermined>("segments=", least, " with min_points=", min_points, " needs at least ",
                         static_cast<double>(least) * static_cast<double>(min_points),
                         " distinct x values, got ", size, "; lower segments or min_points");
  }
  if (count == 0) return choose_levels(task, series, units, rss_floor);
  return {Partitions(series.points(), min_points, rss_floor).with_count(count)};
}

/// Each jump moves between its neighbours, and the two levels follow.
Profile profile_jumps(const SortedSeries& series, const Starts& starts,
                      const std::vector<Run>& runs, const Units& units, double variance) {
  const Series points = series.points();
  Profile profile;
  profile.ends.resize((runs.size() - 1) * 2 * kProfileLevels);
  for (std::size_t j = 1; j < runs.size(); ++j) {
    const Run& left = runs[j - 1];
    const Run& right = runs[j];
    const double step = right.mean - left.mean;
    Run moved;
    // The moved points leave one level, which saves RSS, and join the other, which costs.
    const auto rise = [&](std::size_t point) {
      const bool is_below = point < starts[j];
      if (point + 1 == starts[j] || point == starts[j] + 1) moved = {};
      moved = moved + points[is_below ? point : point - 1];
      const Run& from = is_below ? left : right;
      const Run& to = is_below ? right : left;
      const double miss = moved.mean - from.mean;
      const double new_miss = miss + (is_below ? -step : step);
      const double saved = from.weight / (from.weight - moved.weight) * miss * miss;
      const double cost = to.weight / (to.weight + moved.weight) * new_miss * new_miss;
      return moved.weight * (cost - saved) / variance;
    };
    find_jump_ends(
        {starts[j - 1] + 1, starts[j], starts[j + 1] - 1, units.domain},
        [&](std::size_t point) { return units.to_table(series.x()[point]); }, rise,
        &profile.ends[(j - 1) * 2 * kProfileLevels]);
  }
  return profile;
}

}  // namespace

SegmentsFit fit_levels(const Task& task) {
  const Units units(task.found);
  const SortedSeries series(task.rows, units);
  const double* x = series.x();
  const Run all = series.points().range(0, series.points().size);
  const double total = all.rss + series.least_rss();
  const double rss_floor = floor_of(all.weight, all.mean, total, units);
  const bool searched = !task.options.breakpoints;
  const Levels levels = searched ? searched_levels(task, series, units, rss_floor)
                                 : Levels{given_starts(task, series)};
  const Starts& starts = levels.starts;

  const std::size_t count = starts.size() - 1;
  const auto edge = [&](std::size_t j) {
    if (j == 0 || j == count) return j == 0 ? task.found.x.lower : task.found.x.upper;
    return searched ? jump_between(x[starts[j] - 1], x[starts[j]]) : task.given[j];
  };
  Estimates estimates{SegmentsForm::flat, searched, units, {}, {}, {}};
  std::vector<Run> runs;
  double rss = series.least_rss();
  for (std::size_t j = 0; j < count; ++j) {
    const Run& run = runs.emplace_back(series.points().range(starts[j], starts[j + 1]));
    rss += run.rss;
    estimates.knots.insert(estimates.knots.end(), {edge(j), edge(j + 1)});
    estimates.values.insert(estimates.values.end(), 2, units.y_to_caller(run.mean));
    estimates.lines.push_back({run.weight, 0.0, run.mean, HUGE_VAL});
  }
  const Statistics statistics =
      statistics_of(task, units, rss, total, static_cast<double>(searched ? 2 * count - 1 : count));
  Profile profile;
  if (searched && count > 1) {
    const double inflation =
        task.examines_noise() && !levels.is_plain
            ? strong_inflation(residuals_of(series, starts), task.found.n, statistics.edf)
            : 1.0;
    profile = profile_jumps(series, starts, runs, units,
                            inflation * variance_of(statistics, units, rss_floor));
    profile.inflation = inflation;
  }
  const auto curve = curve_of(task, estimates);
  return result_of(task, curve, statistics, std::move(estimates),
                   [profile = std::move(profile)]() mutable { return std::move(profile); });
}

}  // namespace fastcurve::core::segments
