#include "models/segments/grid.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "runtime/parallel.hpp"

namespace fastcurve::core::segments {
namespace {

// By so many knots a chain may run ahead of its guide or behind. A rival that fits about as well
// has seldom moved more than two, and with up to twice this many segments none is ruled out.
constexpr int kMostLead = 4;

/// A jump costs a chain dearly unless it is in the right gap, which an even grid would miss.
void add_largest_steps(const Table& table, int count, Knots& places) {
  std::vector<std::pair<double, int>> steps(table.size() - 1);
  for (int c = 1; c < table.size(); ++c) {
    const double x = table[c].x / 2 + table[c - 1].x / 2;
    const double step = table[c](x) - table[c - 1](x);
    const double within = table[c].spread * table[c].slope * table[c].slope;
    steps[c - 1] = {-step * step * std::min(table[c].weight, table[c - 1].weight) - within, c};
  }
  const auto end = steps.begin() + std::min(count, table.size() - 1);
  std::partial_sort(steps.begin(), end, steps.end());
  for (auto step = steps.begin(); step != end; ++step)
    places.push_back(table.jump_to(step->second));
}

}  // namespace

Knots spread_places(const Table& table, int count, double phase) {
  constexpr int kMostBetween = 2;  // more only repeat the same starts
  constexpr int kPlacesPerStep = 12;
  const int size = table.size();
  Knots places;
  if (table.allows_jumps() && count < size)
    add_largest_steps(table, count / kPlacesPerStep, places);
  for (int i = 0, on = std::min(count, size); i < on; ++i) {
    places.push_back(table.on(static_cast<int>((i + phase) * size / on)));
  }
  const int between = std::min(kMostBetween, count / size - 1);
  for (int c = 1; c < size; ++c) {
    for (int i = 0; i < between; ++i) {
      const double x = table[c].x - (i + phase) / between * (table[c].x - table[c - 1].x);
      if (x > table[c - 1].x) places.push_back({x, c});
    }
  }
  return places;
}

Grid::Grid(const Table& table, Knots places, int segments, std::int64_t min_points, double ceiling,
           const Knots& guide)
    : table_(table),
      segments_(segments),
      band_(1 + (guide.empty() ? segments : std::min(segments, 2 * kMostLead))),
      places_{table.first()} {
  std::sort(places.begin(), places.end(), [](const Knot& a, const Knot& b) { return a.x < b.x; });
  const Interval room{table[1].x, table[table.size() - 2].x};
  for (const Knot& place : places) {
    if (place.x > places_.back().x && place.x >= room.lower && place.x <= room.upper) {
      places_.push_back({place.x, place.cell});
    }
  }
  places_.push_back(table.last());
  const int count = static_cast<int>(places_.size());
  for (const Knot& place : places_) ends_.push_back(table.end_of(place));
  const std::int64_t ample = std::max(min_points, table.prices().ample_points);
  first_knot_.resize(count);
  for (int place = 0, knot = 0; place < count && !guide.empty(); ++place) {
    while (guide[knot].x < places_[place].x) ++knot;
    first_knot_[place] = std::clamp(knot - kMostLead, 0, segments + 1 - static_cast<int>(band_));
  }
  for (int from = 0, to = 0; from + 1 < count; ++from) {
    blocks_.push_back(table.range(places_[from].cell, places_[from + 1].cell));
    common_rss_ += std::exchange(blocks_.back().rss, 0.0);
    const int cell = table.earliest_after(places_[from], min_points);
    while (to < count && (cell == table.size() || places_[to].x < table[cell].x)) ++to;
    earliest_.push_back(to);
    const int end = std::min(table.earliest_after(places_[from], ample) + 1, table.size());
    ahead_.push_back(table.range(places_[from].cell, end).seen_from(places_[from].x));
    ahead_.back().rss = 0.0;
  }
  ahead_.emplace_back();
  ceiling_ = ceiling - common_rss_;
  left_ = sweep(true);
}

// From the left, a part is scored with the points that follow it. From the right, by that of the
// whole chain that it makes with the left part, which is known by then.
std::vector<Grid::Part> Grid::sweep(bool from_left) const {
  const int last = static_cast<int>(places_.size()) - 1;
  const auto place = [&](int step) { return from_left ? step : last - step; };
  const auto knot = [&](int done) { return from_left ? done : segments_ - done; };
  std::vector<Part> parts(band_ * places_.size() + 1);
  parts[at(knot(0), place(0))] = {Line{}, 0.0, 0};
  std::vector<Line> spans(last);               // from each earlier step to this one
  std::vector<int> latest(segments_ + 1, -1);  // the last step that has a part of so many segments
  latest[0] = 0;
  const bool has_jumps = table_.allows_jumps();
  for (int step = 1, oldest = 0; step <= last; ++step) {
    poll_interrupt();
    const int here = place(step);
    const Line& block = blocks_[from_left ? here - 1 : here];
    for (int start = oldest; start < step; ++start) spans[start] = spans[start] + block;
    while (oldest < step && spans[oldest].rss > ceiling_) ++oldest;
    const double jump_here = table_.jump_price(places_[here].cell);
    int newest = step - 1;
    while (newest >= 0 &&
           earliest_[std::min(here, place(newest))] > std::max(here, place(newest))) {
      --newest;
    }
    for (int done = std::min(step, segments_ - (step < last ? 1 : 0)); done > 0; --done) {
      const std::size_t state = at(knot(done), here);
      if (state + 1 == parts.size() || (!from_left && left_[state].score == HUGE_VAL)) continue;
      const Line& beyond = from_left ? ahead_[here] : left_[state].line;
      Part best;
      double room = ceiling_ - beyond.rss;
      const auto consider = [&](int start) {
        const Part& part = parts[at(knot(done - 1), place(start))];
        const Line& span = spans[start];
        const double slack = room - (part.line.rss + span.rss);
        if (!(slack > 0.0)) return;
        const int there = place(start);
        const double jump_there = has_jumps ? table_.jump_price(places_[there].cell) : HUGE_VAL;
        if ((jump_there >= slack && costs_more(span, part.line, slack)) ||
            (jump_here >= slack && costs_more(span, beyond, slack))) {
          return;
        }
        Line line = part.line + span;
        if (const double apart = part.line.rss + span.rss + jump_there; apart < line.rss) {
          line = span;
          line.rss = apart;
        }
        line.rss +=
            table_.short_price(places_[std::min(here, there)].cell, ends_[std::max(here, there)]);
        const double score = std::min((beyond + line).rss, beyond.rss + line.rss + jump_here);
        if (!(score < best.score)) return;
        best = {line, score, there};
        room = std::min(score, ceiling_) - beyond.rss;
      };
      // The last step's choice is usually good, and so lets the bounds skip most others.
      const Part& previous = parts[at(knot(done), place(step - 1))];
      const int likely = previous.score < HUGE_VAL ? place(previous.neighbour) : -1;
      if (likely >= oldest && likely <= newest) consider(likely);
      for (int start = std::min(newest, latest[done - 1]);
           start >= std::max(oldest, done - 1) && spans[start].rss < room; --start) {
        if (start != likely) consider(start);
      }
      if (best.score == HUGE_VAL) continue;
      parts[state] = {best.line.seen_from(places_[here].x), best.score, best.neighbour};
      latest[done] = step;
    }
  }
  return parts;
}

Knots Grid::left_part(int knot, int place) const {
  Knots knots(knot + 1);
  for (; knot >= 0; place = left_[at(knot--, place)].neighbour) knots[knot] = places_[place];
  return knots;
}

// A sweep prices the better kind of each knot, but does not keep it.
Knots Grid::with_kinds(Knots knots) const {
  table_.choose_kinds(knots);
  return knots;
}

Knots Grid::best(int segments) const {
  const int last = static_cast<int>(places_.size()) - 1;
  return left_[at(segments, last)].score < HUGE_VAL ? with_kinds(left_part(segments, last))
                                                    : Knots{};
}

double Grid::rss_through(int knot, int place) {
  if (right_.empty()) right_ = sweep(false);
  return common_rss_ + right_[at(knot, place)].score;
}

Knots Grid::chain_through(int knot, int place) {
  if (rss_through(knot, place) == HUGE_VAL) return {};
  Knots knots = left_part(knot, place);
  for (; knot < segments_; ++knot) {
    place = right_[at(knot, place)].neighbour;
    knots.push_back(places_[place]);
  }
  return with_kinds(std::move(knots));
}

std::vector<Chain> Grid::rivals(std::size_t count) {
  std::vector<std::tuple<double, int, int>> dips;
  for (int place = 1; place + 1 < static_cast<int>(places_.size()); ++place) {
    for (int knot = 1; knot < segments_; ++knot) {
      const double rss = rss_through(knot, place);
      if (rss < rss_through(knot, place - 1) && rss <= rss_through(knot, place + 1)) {
        dips.emplace_back(rss, knot, place);
      }
    }
  }
  std::sort(dips.begin(), dips.end());
  std::vector<Chain> found;
  for (const auto& [rss, knot, place] : dips) {
    if (found.size() == count) break;
    const Knots knots = chain_through(knot, place);
    const auto is_same = [&](const Chain& other) { return other.knots == knots; };
    if (std::none_of(found.begin(), found.end(), is_same)) found.push_back({knots, rss});
  }
  return found;
}

}  // namespace fastcurve::core::segments
