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
constexpr double kJumpParameters = 1.5;
// An automatic curve may leave the range of y by this share of it.
constexpr double kMostSwing = 0.25;
// The noise is read from the residuals, and the search repeated, while that changes the prices by
// more than this factor.
constexpr double kSamePrice = 1.3;
constexpr int kMostSearches = 5;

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
  const double price = std::max(goal.noise.price(goal.rows), goal.rss_floor);
  if (task.options.jumps) prices.jump = kJumpParameters * price;
  if (task.options.min_points == 0) {
    prices.missing_point = price / goal.noise.factor;  // no long mean is at stake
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

Evidence evidence_of(const Task&, const Table& table, const Goal& goal, const Knots& knots) {
  Evidence noise;
  const auto rows = static_cast<double>(goal.rows);
  noise.variance = knots.empty()
                       ? noise_rss(table, goal.rows) / rows
                       : table.unpriced_rss(knots) / std::max(1.0, rows - 2.0 * (knots.size() - 1));
  return noise;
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
  goal.noise = evidence_of(task, source.table(), goal, knots);
  source.charge(prices_for(task, source.table(), goal));
  source.table().choose_kinds(knots);
  return knots;
}

Chain search_under_noise(const Task& task, Source& source, Goal& goal, Knots known) {
  const Table& table = source.table();
  goal.noise = evidence_of(task, table, goal, {});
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
    if (round == kMostSearches) return chain;
    const Evidence found = evidence_of(task, table, goal, chain.knots);
    const double ratio = found.price(goal.rows) / goal.noise.price(goal.rows);
    const bool counts = goal.segments == 0 && (found.factor != 1.0 || goal.noise.factor != 1.0);
    if (!(ratio > kSamePrice || ratio < 1.0 / kSamePrice) ||
        !(counts || rests_on_prices(table, chain.knots))) {
      return chain;
    }
    goal.noise = found;
    known = std::move(chain.knots);
  }
}

}  // namespace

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
