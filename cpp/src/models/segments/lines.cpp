#include "models/segments/lines.hpp"

#include <algorithm>
#include <utility>

#include "models/segments/breaks.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core::segments {
namespace {

// Below this share of the sum of squares, an RSS from the sums of bins has under 9 digits.
constexpr double kLeastBinnedRss = 1e-5;
// Beside this, a spread that counts as none is below rounding.
constexpr double kLeastSegmentSpread = 1e16 * kLeastSpread;

[[noreturn]] void refuse_crowded(double x, const SegmentsOptions& options) {
  refuse<Undetermined>(
      "x near ", options.text_of(x),
      " is too closely spaced, against its whole range, for double precision; transform x");
}

/// Sets the vertices from the chain, whose knots lie at `edges` in the caller's units.
void find_vertices(const Table& table, const Knots& chain, const std::vector<double>& edges,
                   const SegmentsOptions& options, Estimates& estimates) {
  const Sides sides(table, chain);
  const auto add = [&](std::size_t j, const Line& point) {
    if (!(point.weight > 0.0)) {
      if (!options.breakpoints) refuse_crowded(edges[j], options);
      refuse<Undetermined>("the data do not fix the curve at the breakpoint ",
                           options.text_of(edges[j]),
                           ": the segments around it hold too few distinct x; remove or move it");
    }
    estimates.knots.push_back(edges[j]);
    estimates.values.push_back(estimates.units.y_to_caller(point.y));
  };
  // On a narrower segment, the spreads that Line drops would have told of its slope.
  for (std::size_t j = 0; j < sides.own.size(); ++j) {
    const double weight = sides.own[j].weight;
    const double width = chain[j + 1].x - chain[j].x;
    if (weight > 0.0 && weight * width * width < kLeastSegmentSpread) {
      refuse_crowded(edges[j], options);
    }
  }
  for (std::size_t j = 0; j < chain.size(); ++j) {
    if (chain[j].jumps) {
      add(j, sides.line(static_cast<int>(j) - 1).seen_from(chain[j].x));
      add(j, sides.line(static_cast<int>(j)).seen_from(chain[j].x));
    } else {
      add(j, sides.left[j] + sides.right[j]);
    }
  }
}

Goal goal_of(const Task& task, const Source& source) {
  const Line all = source.table().range(0, source.table().size());
  const int count =
      task.keeps_count ? static_cast<int>(task.previous->levels().size()) : task.options.segments;
  return {count,
          std::max<std::int64_t>(task.options.min_points, 2),
          task.found.n,
          floor_of(all.weight, all.y, all.total(), source.units()) + source.rounding(),
          {}};
}

}  // namespace

SegmentsFit fit_lines(const Task& task) {
  const SegmentsOptions& options = task.options;
  const bool searched = !options.breakpoints;
  Source source = searched ? Source(task.rows, task.found, options.min_points)
                           : Source(task.rows, task.found, task.given);
  const Units& units = source.units();
  const Goal goal = goal_of(task, source);
  const Knots chain = find_breaks(task, source, goal);
  const Table& table = source.table();

  std::vector<double> edges = task.given;
  for (std::size_t j = chain.size() - 2; searched && j > 0; --j) {
    edges.insert(edges.begin() + 1, units.to_caller(chain[j].x));
  }
  Estimates estimates{
      form_of(options), searched, units, {}, {}, error_lines(table, chain, searched)};
  find_vertices(table, chain, edges, options, estimates);
  const auto edf = static_cast<double>(estimates.knots.size() + (searched ? chain.size() - 2 : 0));
  const auto curve = curve_of(task, estimates);

  const Line all = table.range(0, table.size());
  const double total = all.total();
  const double rss = table.unpriced_rss(chain);
  const bool is_blurred =
      source.is_coarse() && rss < kLeastBinnedRss * (total + all.weight * all.y * all.y);
  const Statistics statistics = is_blurred ? measure(*curve, task.rows.data(), edf)
                                           : statistics_of(task, units, rss, total, edf);
  std::function<Profile()> profile;
  if (searched && chain.size() > 2) {
    profile = [cells = source.shared_table(), chain, goal, edf, examines = task.examines_noise(),
               variance = variance_of(statistics, units, goal.rss_floor)] {
      const double inflation =
          examines ? strong_inflation(residuals_of(*cells, chain), goal.rows, edf) : 1.0;
      Profile found = profile_of(*cells, chain, goal.min_points, variance * inflation);
      found.inflation = inflation;
      return found;
    };
  }
  return result_of(task, curve, statistics, std::move(estimates), std::move(profile));
}

}  // namespace fastcurve::core::segments
