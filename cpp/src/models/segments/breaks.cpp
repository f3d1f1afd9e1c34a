#include "models/segments/breaks.hpp"

#include <algorithm>
#include <utility>

#include "curve/vertices.hpp"
#include "models/segments/choose.hpp"
#include "models/segments/refine.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core::segments {
namespace {

// Fewer points to a segment let it chase the noise of one of them, so each that it lacks is priced
// as a parameter.
constexpr std::int64_t kAmplePoints = 5;
// In parameters, beyond the two of a bend: its size, and a place that is known far more sharply.
constexpr double kJumpParameters = 2.0;
// For the choice of a break's kind. Without it, two bends would cost as much as a jump.
constexpr double kKindParameters = 0.5;
// An automatic curve may leave the range of y by this share of it.
constexpr double kMostSwing = 0.25;

void require_room(const Table& table, const Goal& goal) {
  const int count = std::max(1, goal.segments);
  if (goal.min_points - 1 > (table.distinct() - 1) / count) {
    refuse<Undetermined>("segments=", count, " with min_points=", goal.min_points,
                         " needs at least ", count * (static_cast<double>(goal.min_points) - 1) + 1,
                         " distinct x values, got ", table.distinct(),
                         "; lower segments or min_points");
  }
}

Prices prices_for(const Task& task, const Table& table, const Goal& goal) {
  Prices prices = table.prices();
  const auto price = [&](double parameters) {
    return std::max(goal.noise.price(goal.rows, parameters), goal.rss_floor);
  };
  if (task.options.jumps) prices.jump = price(kJumpParameters);
  prices.point = price(1.0) / goal.noise.factor;
  if (task.options.min_points == 0) {
    prices.ample_points = std::min(table.distinct() / std::max(goal.segments, 2), kAmplePoints);
  }
  prices.level = goal.noise.level;
  return prices;
}

Interval swing_limits(const Task& task, const Units& units) {
  const double lower = units.y_to_table(task.found.y.lower);
  const double upper = units.y_to_table(task.found.y.upper);
  return {lower - kMostSwing * (upper - lower), upper + kMostSwing * (upper - lower)};
}

/// Whether other prices could have given another chain.
bool rests_on_prices(const Table& table, const Knots& knots) {
  const auto is_short = [&](const Knot& a, const Knot& b) {
    return table.short_price(a.cell, std::max(a.cell, table.end_of(b) - 2)) > 0.0;
  };
  return knots.size() > 2 && (table.allows_jumps() || std::adjacent_find(knots.begin(), knots.end(),
                                                                         is_short) != knots.end());
}

/// The breaks of the solve before, as far as these rows reach.
Knots previous_knots(const Task& task, const Source& source) {
  if (task.previous == nullptr) return {};
  const Table& table = source.table();
  const std::vector<double>& vertices = task.previous->knots();
  const std::vector<std::size_t> starts = line_starts(vertices);
  Knots knots{table.first()};
  for (std::size_t j = 1; j < starts.size(); ++j) {
    const double x = source.units().to_table(
        std::clamp(vertices[starts[j]], task.found.x.lower, task.found.x.upper));
    knots.push_back(table.knot(std::clamp(x, table[0].x, table[table.size() - 1].x)));
    knots.back().jumps = starts[j] > starts[j - 1] + 1;
  }
  knots.push_back(table.last());
  return knots;
}

/// With the noise's correlation and level only where a choice between models rests on them.
Evidence first_evidence(const Task& task, const Source& source, const Goal& goal) {
  Evidence noise;
  if (goal.segments == 0 || task.options.jumps) {
    noise = read_evidence(task.rows, task.found, source.units(), task.options.noise);
  }
  if (noise.variance == 0.0) {
    noise.variance = noise_rss(source.table(), goal.rows) / static_cast<double>(goal.rows);
  }
  return noise;
}

Evidence revised_evidence(const Table& table, const Goal& goal, const Knots& knots) {
  return goal.noise.revised(residuals_of(table, knots), goal.rows,
                            2.0 * static_cast<double>(knots.size() - 1));
}

Knots given_breaks(const Task& task, Source& source, Goal goal) {
  Knots knots;
  for (const double x : task.given) {
    knots.push_back(source.table().knot(source.units().to_table(x)));
  }
  knots.back() = source.table().last();
  while (source.refine_around(knots));
  if (!task.options.jumps) return knots;
  if (task.keeps_count) {
    const Knots before = previous_knots(task, source);
    for (std::size_t j = 1; j + 1 < knots.size(); ++j) knots[j].jumps = before[j].jumps;
    return knots;
  }
  for (std::size_t j = 1; j + 1 < knots.size(); ++j) knots[j].jumps = true;
  goal.noise = first_evidence(task, source, goal);
  source.charge(prices_for(task, source.table(), goal));
  goal.noise = revised_evidence(source.table(), goal, knots);
  source.charge(prices_for(task, source.table(), goal));
  source.table().choose_kinds(knots);
  return knots;
}

Chain search_under_noise(const Task& task, Source& source, Goal& goal, Knots known) {
  const Table& table = source.table();
  goal.noise = first_evidence(task, source, goal);
  if (task.options.jumps) goal.parameters += kKindParameters;
  for (int round = 1;; ++round) {
    source.charge(prices_for(task, table, goal));
    Chain chain = search(table, goal, known);
    if (goal.segments == 0 && table.prices().swing.upper == HUGE_VAL) {
      // The limits slow a search, so they come in only once a curve has passed them.
      Prices prices = table.prices();
      prices.swing = swing_limits(task, source.units());
      if (first_swing(table, chain.knots, prices.swing) != 0) {
        source.charge(prices);
        chain = search(table, goal, chain.knots);
      }
    }
    if (round == kMostChoices) return chain;
    const Evidence found = revised_evidence(table, goal, chain.knots);
    const bool counts = goal.segments == 0 && !(found.is_plain() && goal.noise.is_plain());
    if (found.agrees_with(goal.noise) || !(counts || rests_on_prices(table, chain.knots))) {
      return chain;
    }
    goal.noise = found;
    known = std::move(chain.knots);
  }
}

}  // namespace

ResidualSums residuals_of(const Table& table, const Knots& knots) {
  const Sides sides(table, knots);
  ResidualSums sums(table.size());
  for (int j = 0; j + 1 < static_cast<int>(knots.size()); ++j) {
    const Line line = sides.line(j);
    for (int c = knots[j].cell; c < knots[j + 1].cell; ++c) {
      const Line& cell = table[c];
      const double turn = cell.slope - line.slope;
      sums.add(std::sqrt(cell.weight) * (cell.y - line(cell.x)), table.level(c));
      sums.within += (cell.rss + cell.spread * turn * turn) / table.level(c);
    }
  }
  return sums;
}

Knots find_breaks(const Task& task, Source& source, Goal goal) {
  if (task.options.breakpoints) return given_breaks(task, source, goal);
  require_room(source.table(), goal);
  Knots knots = previous_knots(task, source);
  if (task.keeps_count) {
    source.table().make_room(knots, goal.min_points);
    goal.noise.variance = source.table().unpriced_rss(knots) / static_cast<double>(goal.rows);
    Prices prices = prices_for(task, source.table(), goal);
    if (task.options.jumps) prices.jump = 0.0;
    if (task.options.segments == 0) prices.swing = swing_limits(task, source.units());
    source.charge(prices);
    knots = held_knots(source, goal, std::move(knots));
  } else {
    Chain chain = search_under_noise(task, source, goal, std::move(knots));
    knots = refined_knots(source, goal, std::move(chain));
  }
  round_knots(source, knots);
  return knots;
}

}  // namespace fastcurve::core::segments
