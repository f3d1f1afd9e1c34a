#include "models/segments/moves.hpp"

#include <algorithm>
#include <utility>

#include "runtime/parallel.hpp"

namespace fastcurve::core::segments {
namespace {

// A descent nearly always ends within ten rounds; this only bounds one that creeps.
constexpr int kMostRounds = 100;

/// By RSS, keeping the order of equals.
void sort_best_first(std::vector<Chain>& chains) {
  std::stable_sort(chains.begin(), chains.end(),
                   [](const Chain& a, const Chain& b) { return a.rss < b.rss; });
}

}  // namespace

// Hudson's rule: between two neighbouring x, the best knot is where the separate lines through the
// two sides cross if they do so there, and otherwise at an end of the gap.
Moves::Place Moves::best_place(const Line& left, const Knot& a, const Knot& b, const Line& right,
                               int first_cell, int last_cell, bool may_jump) const {
  const int first = std::max(first_cell, table_.earliest_after(a, min_points_));
  const int last = std::min(last_cell, table_.latest_before(b, min_points_));
  Place best;
  if (first > last) return best;
  std::vector<Line> suffixes;
  suffixes.reserve(last - first + 1);
  Line line = right + table_.range(last + 1, b.cell);
  for (int c = last; c >= first; --c) suffixes.push_back(line = line + table_[c]);
  line = left + table_.range(a.cell, first);
  const int end = table_.end_of(b);
  for (int c = first; c <= last; line = line + table_[c++]) {
    const Line& rest = suffixes[last - c];
    if (line.rss + rest.rss >= best.rss) continue;
    const double x = table_[c].x;
    const double price_above = table_.short_price(c, end);
    const double on_cell =
        joined_rss(line, rest, x) + price_above + table_.short_price(a.cell, c + 1);
    if (on_cell < best.rss) best = {{x, c}, on_cell};
    if (c == first || !(line.spread > 0.0)) continue;
    const double apart = line.rss + rest.rss + price_above + table_.short_price(a.cell, c);
    if (apart > best.rss) continue;
    const double cross = crossing(line, rest, x);
    if (cross < x && cross > table_[c - 1].x && !table_.swings(line(cross))) {
      best = {{cross, c}, apart};
    }
    if (!may_jump || !(rest.spread > 0.0)) continue;
    const double jumping = apart + table_.jump_price(c);
    if (jumping > best.rss) continue;
    const Knot jump = table_.jump_to(c);
    if (!table_.swings(line(jump.x)) && !table_.swings(rest(jump.x))) best = {jump, jumping};
  }
  return best;
}

void Moves::move_each(Chain& chain, int reach) const {
  Knots& knots = chain.knots;
  const Sides sides(table_, knots);
  chain.rss = sides.rss();
  Line left;
  for (int j = 1; j < chain.segments(); ++j) {
    const bool may_jump = keeps_kinds_ ? knots[j].jumps : table_.allows_jumps();
    const Place place = best_place(left, knots[j - 1], knots[j + 1], sides.right[j + 1],
                                   knots[j].cell - reach, knots[j].cell + reach, may_jump);
    if (place.rss < chain.rss) {
      knots[j] = place.knot;
      chain.rss = place.rss;
    }
    left = table_.across(left + table_.between(knots[j - 1], knots[j]), knots[j]);
  }
}

bool Moves::accept(Knots& trial, Chain& chain) const {
  table_.make_room(trial, min_points_);
  if (trial == chain.knots) return false;
  const double rss = table_.rss(trial);
  if (!(rss < chain.rss) || first_swing(table_, trial, table_.prices().swing) != 0) return false;
  chain = {trial, rss};
  return true;
}

// The Gauss-Newton step: cut the chain at its free knots, and see where the pieces' lines cross.
// It is exact if no knot leaves its gap, where moving one knot at a time would only zigzag.
void Moves::move_together(Chain& chain, bool keep_those_on_cells) const {
  const Knots& knots = chain.knots;
  const int count = chain.segments();
  const auto is_kept = [&](int j) {
    return knots[j].jumps || (keep_those_on_cells && table_.is_on_cell(knots[j]));
  };
  const auto passed_on = [&](const Line& line, int j) {
    return is_kept(j) ? table_.across(line, knots[j]) : Line{};
  };
  std::vector<Line> own(count);
  std::vector<Line> from_left(count);
  for (int j = 0; j < count; ++j) {
    own[j] = table_.between(knots[j], knots[j + 1]);
    from_left[j] = j > 0 ? passed_on(from_left[j - 1], j) + own[j] : own[j];
  }
  std::vector<double> steps(count);
  Line from_right = own.back();
  for (int j = count - 1; j > 0; --j) {
    const double cross = crossing(from_left[j - 1], from_right, knots[j].x);
    if (!is_kept(j) && cross > knots[j - 1].x && cross < knots[j + 1].x) {
      steps[j] = cross - knots[j].x;
    }
    from_right = passed_on(from_right, j) + own[j - 1];
  }
  Knots trial = knots;
  for (const double length : {1.0, 0.5}) {
    for (int j = 1; j < count; ++j) {
      trial[j] = steps[j] == 0.0 ? knots[j] : table_.knot(knots[j].x + length * steps[j]);
    }
    if (accept(trial, chain)) return;
  }
  if (!keep_those_on_cells) return;
  for (int j = 1; j < count; ++j) {
    if (knots[j].jumps) continue;
    const int cell = knots[j].cell;
    trial[j] = table_.knot(std::clamp(knots[j].x + steps[j], table_[cell - 1].x, table_[cell].x));
  }
  accept(trial, chain);
}

// The two knots of a segment with no x to spare block each other, so each pushes the other along.
void Moves::slide_runs(Chain& chain) const {
  const std::int64_t points = std::max(min_points_, table_.prices().ample_points);
  for (int j = 1; j + 1 < chain.segments(); ++j) {
    if (chain.knots[j].jumps || chain.knots[j + 1].jumps) continue;
    if (table_.earliest_after(chain.knots[j], points) + 1 < chain.knots[j + 1].cell) continue;
    for (const int step : {-1, 1}) {
      Knots trial = chain.knots;
      for (const int moved : {j, j + 1}) {
        trial[moved] = table_.on(std::clamp(trial[moved].cell + step, 0, table_.size() - 1));
      }
      if (accept(trial, chain)) break;
    }
  }
}

void Moves::stop_swings(Knots& knots) const {
  for (int j = 0; (j = first_swing(table_, knots, table_.prices().swing)) != 0;
       table_.make_room(knots, min_points_)) {
    knots[j] = table_.on(knots[j].cell);
  }
}

Chain Moves::polish(Knots knots, int reach, double tolerance) const {
  table_.make_room(knots, min_points_);
  stop_swings(knots);
  Chain chain{std::move(knots)};
  chain.rss = table_.rss(chain.knots);
  for (int round = 0; round < kMostRounds; ++round) {
    poll_interrupt();
    const double before = chain.rss;
    move_each(chain, reach);
    if (chain.segments() > 2) {
      move_together(chain, true);
      if (chain.rss < before * (1.0 - tolerance)) continue;
      move_together(chain, false);
      slide_runs(chain);
    }
    if (!(chain.rss < before * (1.0 - tolerance))) break;
  }
  if (first_swing(table_, chain.knots, table_.prices().swing) !=
      0) {  // a knot's move also tilts the lines of others
    stop_swings(chain.knots);
    chain.rss = table_.rss(chain.knots);
  }
  return chain;
}

std::vector<Chain> Moves::insertions(const Knots& knots) const {
  const Sides sides(table_, knots);
  std::vector<Chain> chains;
  for (std::size_t j = 1; j < knots.size(); ++j) {
    const Place place = best_place(sides.left[j - 1], knots[j - 1], knots[j], sides.right[j], 0,
                                   table_.size(), table_.allows_jumps());
    if (place.rss == HUGE_VAL) continue;
    Knots& more = chains.emplace_back(Chain{knots, place.rss}).knots;
    more.insert(more.begin() + j, place.knot);
  }
  sort_best_first(chains);
  return chains;
}

std::vector<Chain> Moves::removals(const Knots& knots) const {
  const Sides sides(table_, knots);
  std::vector<Chain> chains;
  for (std::size_t j = 1; j + 1 < knots.size(); ++j) {
    const Line merged =
        sides.left[j - 1] + table_.between(knots[j - 1], knots[j + 1]) + sides.right[j + 1];
    Chain& fewer = chains.emplace_back(Chain{knots, merged.rss});
    fewer.knots.erase(fewer.knots.begin() + j);
    if (!table_.allows_jumps() || j + 2 == knots.size()) continue;
    // A narrow segment may be a ramp, for both of whose knots one jump will do.
    const int cells = knots[j + 1].cell - knots[j].cell;
    if (2 * cells > knots[j + 2].cell - knots[j - 1].cell - cells) continue;
    const Place place =
        best_place(sides.left[j - 1], knots[j - 1], knots[j + 2], sides.right[j + 2],
                   knots[j].cell - 1, knots[j + 1].cell + 1, true);
    if (place.rss < fewer.rss) {
      fewer.knots[j] = place.knot;
      fewer.rss = place.rss;
    }
  }
  sort_best_first(chains);
  return chains;
}

}  // namespace fastcurve::core::segments
