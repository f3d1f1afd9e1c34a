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

}  // namespace

Knots spread_places(const Table& table, int count, double phase) {
  constexpr int kMostBetween = 2;  // more only repeat the same starts
  const int size = table.size();
  Knots places;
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
    : segments_(segments),
      band_(1 + (guide.empty() ? segments : std::min(segments, 2 * kMostLead))),
      places_{table.first()} {
  std::sort(places.begin(), places.end(), [](const Knot& a, const Knot& b) { return a.x < b.x; });
  const Interval room{table[1].x, table[table.size() - 2].x};
  for (const Knot& place : places) {
    if (place.x > places_.back().x && place.x >= room.lower && place.x <= room.upper) {
      places_.push_back(place);
    }
  }
  places_.push_back(table.last());
  const int count = static_cast<int>(places_.size());
  first_knot_.resize(count);
  for (int place = 0, knot = 0; place < count && !guide.empty(); ++place) {
    while (guide[knot].x < places_[place].x) ++knot;
    first_knot_[place] = std::clamp(knot - kMostLead, 0, segments + 1 - static_cast<int>(band_));
  }
  for (int from = 0, to = 0; from + 1 < count; ++from) {
    blocks_.push_back(table.between(places_[from], places_[from + 1]));
    common_rss_ += std::exchange(blocks_.back().rss, 0.0);
    const int cell = table.earliest_after(places_[from], min_points);
    while (to < count && (cell == table.size() || places_[to].x < table[cell].x)) ++to;
    earliest_.push_back(to);
    const int end = std::min(cell + 1, table.size());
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
  for (int step = 1, oldest = 0; step <= last; ++step) {
    poll_interrupt();
    const int here = place(step);
    const Line& block = blocks_[from_left ? here - 1 : here];
    for (int start = oldest; start < step; ++start) spans[start] = spans[start] + block;
    while (oldest < step && spans[oldest].rss > ceiling_) ++oldest;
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
        const double slack = room - (part.line.rss + spans[start].rss);
        if (!(slack > 0.0) || costs_more(spans[start], part.line, slack) ||
            costs_more(spans[start], beyond, slack)) {
          return;
        }
        const Line line = part.line + spans[start];
        const double score = (beyond + line).rss;
        if (!(score < best.score)) return;
        best = {line, score, place(start)};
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

Knots Grid::best(int segments) const {
  const int last = static_cast<int>(places_.size()) - 1;
  return left_[at(segments, last)].score < HUGE_VAL ? left_part(segments, last) : Knots{};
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
  return knots;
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
