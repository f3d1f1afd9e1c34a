#include "models/segments/profile.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "models/segments/search.hpp"

namespace fastcurve::core::segments {
namespace {

// Gaps that together are this many times shorter than their distance from the knot count as one.
constexpr int kFineness = 24;
// The grid has places at the ends for about 1, 1.4 and 1.9 standard errors, and others spread out.
constexpr std::array<int, 3> kLevelsOnGrid{12, 16, 19};
constexpr int kPlacesPerSegment = 12;
constexpr int kMostSpreadPlaces = 96;
// Intervals of more standard errors are hardly asked for, and would slow the grid.
constexpr double kMostGridErrors = 8.0;
// Of the shorter segment beside a knot.
constexpr double kSharpShare = 1.0 / 32;

/// The x between `inner` and `outer` at which joining the lines costs `rss`, which is more than it
/// costs at the first and less than at the second.
double where_join_costs(const Line& left, const Line& right, double inner, double outer,
                        double rss) {
  // step^2 - allowed variance = a d^2 + 2 b d + c, at the share d of the way out.
  const double width = outer - inner;
  const double allowed = rss - left.rss - right.rss;
  const double step = left(inner) - right(inner);
  const double turn = (left.slope - right.slope) * width;
  double a = turn * turn;
  double b = step * turn;
  double c = step * step;
  for (const Line* line : {&left, &right}) {
    a -= allowed * width * width / line->spread;
    b -= allowed * width * (inner - line->x) / line->spread;
    c -= allowed * line->variance(inner);
  }
  const double root = std::sqrt(std::max(0.0, b * b - a * c));
  const double share = b > 0.0 ? -c / (b + root) : (root - b) / a;
  return share > 0.0 ? inner + std::min(share, 1.0) * width : inner;
}

/// The ends for knot j, in fine detail but only between its neighbours, which stay in their gaps.
std::vector<double> profile_bend(const Table& table, const Knots& knots, int j, double variance) {
  const Knot& knot = knots[j];
  const int begin = knots[j - 1].cell;
  const int end = table.end_of(knots[j + 1]);
  const double least =
      joined_rss(table.range(begin, knot.cell), table.range(knot.cell, end), knot.x);
  const auto limit = [&](int level) {
    return least + variance * level_errors()[level] * level_errors()[level];
  };

  std::vector<double> places(2 * kProfileLevels, knot.x);
  for (const bool below : {true, false}) {
    double* found = places.data() + (below ? 0 : kProfileLevels);
    const double bound = knots[below ? j - 1 : j + 1].x;
    found[kLastLevel] = (below ? knots.front() : knots.back()).x;
    int level = kLastLevel - 1;

    // Gap c lies before cell c. Those in [first, last] are searched from the outside in, and a run
    // is skipped if the separate lines through its two sides already cost too much.
    const auto visit = [&](const auto& self, int first, int last, Line left, Line right) -> void {
      if (level == 0 || left.rss + right.rss > limit(level)) return;
      const int middle = (first + last) / 2;
      if (first < last && kFineness * (last - first + 2) > std::abs(middle - knot.cell)) {
        const auto lower = [&] {
          self(self, first, middle, left, right + table.range(middle, last));
        };
        const auto upper = [&] {
          self(self, middle + 1, last, left + table.range(first, middle + 1), right);
        };
        if (below) lower();
        upper();
        if (!below) lower();
        return;
      }
      left = left + table.range(first, middle);
      right = right + table.range(middle, last);
      const double outer = table[below ? first - 1 : last].x;
      const double nearer = table[below ? last : first - 1].x;
      double inner = below ? std::min(nearer, knot.x) : std::max(nearer, knot.x);
      const double cross = crossing(left, right, inner);
      if ((cross - inner) * (outer - cross) > 0.0) inner = cross;
      const bool is_outermost = below ? first == begin + 2 : last == end - 2;
      const double at_outer = joined_rss(left, right, outer);
      const double at_inner = joined_rss(left, right, inner);
      for (; level > 0 && at_outer <= limit(level); --level) {
        found[level] = is_outermost ? bound : outer;
      }
      for (; level > 0 && at_inner <= limit(level); --level) {
        found[level] = where_join_costs(left, right, inner, outer, limit(level));
      }
    };
    // Each side needs two x for its line. Nearer the bound, the cost is the same as at the second.
    const int first = std::max(begin + 2, below ? 0 : knot.cell + table.is_on_cell(knot));
    const int last = std::min(end - 2, below ? knot.cell : end);
    if (first <= last) {
      visit(visit, first, last, table.range(begin, first), table.range(last, end));
    } else {
      std::fill(found + 1, found + kLastLevel, bound);
    }
  }
  return places;
}

/// The same for a jump.
std::vector<double> profile_jump(const Table& table, const Knots& knots, int j, double variance) {
  const int begin = knots[j - 1].cell;
  const int end = table.end_of(knots[j + 1]);
  const auto rss = [&](int cell) {
    return table.range(begin, cell).rss + table.range(cell, end).rss;
  };
  const double least = rss(knots[j].cell);
  std::vector<double> ends(2 * kProfileLevels);
  find_jump_ends(
      {static_cast<std::size_t>(begin + 1),
       static_cast<std::size_t>(knots[j].cell),
       static_cast<std::size_t>(end - 1),
       {knots.front().x, knots.back().x}},
      [&](std::size_t cell) { return table[static_cast<int>(cell)].x; },
      [&](std::size_t cell) { return (rss(static_cast<int>(cell)) - least) / variance; },
      ends.data());
  return ends;
}

/// Moves one side's `ends`, if given, out to the places at which the grid has a good enough chain.
/// errors(place) is the rise in RSS there, in standard errors. Returns the places that set them.
template <class Errors>
std::vector<int> widen_ends(const Knots& places, double estimate, bool below, const Errors& errors,
                            double* ends) {
  const int inward = below ? 1 : -1;
  std::vector<int> records;
  int level = kLastLevel - 1;
  double outer_errors = HUGE_VAL;
  for (int p = below ? 1 : static_cast<int>(places.size()) - 2;
       level > 0 && (estimate - places[p].x) * inward > 0.0; p += inward) {
    const double here = errors(p);
    if (here <= level_errors()[level]) records.push_back(p);
    for (; level > 0 && here <= level_errors()[level]; --level) {
      const double share = (level_errors()[level] - here) / (outer_errors - here);
      const double end = places[p].x + share * (places[p - inward].x - places[p].x);
      if (ends != nullptr && (ends[level] - end) * inward > 0.0) ends[level] = end;
    }
    outer_errors = here;
  }
  return records;
}

/// Whether every interval is so short that the linearised errors hold.
bool are_sharp(const Knots& knots, const Profile& profile) {
  for (std::size_t j = 1; j + 1 < knots.size(); ++j) {
    const Interval usual = read_ends(&profile.ends[2 * (j - 1) * kProfileLevels], kBandErrors);
    const double shorter = std::min(knots[j].x - knots[j - 1].x, knots[j + 1].x - knots[j].x);
    if (usual.upper - usual.lower > kSharpShare * shorter) return false;
  }
  return true;
}

/// Calls body(p, line) with the chain's line at each of the ascending x.
template <class Body>
void for_each_place(const Knots& knots, const Sides& sides, const std::vector<double>& x,
                    const Body& body) {
  std::size_t p = 0;
  for (int j = 0; j + 1 < static_cast<int>(knots.size()); ++j) {
    const Line line = sides.line(j);
    for (; p < x.size() && x[p] <= knots[j + 1].x; ++p) body(p, line);
  }
}

/// Raises the variances until the band holds a rival's own, with the errors that it has to spare.
void take_in(const Table& table, const Knots& rival, double spare, double deviation,
             const std::vector<double>& fitted, Profile& profile) {
  for_each_place(rival, Sides(table, rival), profile.x, [&](std::size_t p, const Line& line) {
    const double x = profile.x[p];
    const double reach =
        (std::abs(line(x) - fitted[p]) / deviation + spare * std::sqrt(line.variance(x))) /
        kBandErrors;
    if (reach < HUGE_VAL) profile.variances[p] = std::max(profile.variances[p], reach * reach);
  });
}

}  // namespace

Profile profile_of(const Table& table, const Knots& knots, std::int64_t min_points,
                   double variance) {
  const int count = static_cast<int>(knots.size()) - 1;
  Profile profile;
  if (count == 1) return profile;
  Knots places = spread_places(table, std::min(kPlacesPerSegment * count, kMostSpreadPlaces));
  for (int j = 1; j < count; ++j) {
    const std::vector<double> ends =
        (knots[j].jumps ? profile_jump : profile_bend)(table, knots, j, variance);
    profile.ends.insert(profile.ends.end(), ends.begin(), ends.end());
    places.push_back(knots[j]);
    if (knots[j].jumps) continue;
    for (const int level : kLevelsOnGrid) {
      places.insert(places.end(),
                    {table.knot(ends[level]), table.knot(ends[kProfileLevels + level])});
    }
  }
  if (!(variance > 0.0 && variance < HUGE_VAL)) return profile;
  if (count > kManySegments && are_sharp(knots, profile)) return profile;

  // Near a weak bend the other knots move far, which only a search over all of them can follow.
  const Sides sides(table, knots);
  Grid grid(table, std::move(places), knots, min_points,
            sides.rss() + kMostGridErrors * kMostGridErrors * variance);
  for (const Knot& place : grid.places()) profile.x.push_back(place.x);
  std::vector<double> fitted;
  for_each_place(knots, sides, profile.x,
                 [&](std::size_t p, const Line& line) { fitted.push_back(line(profile.x[p])); });
  profile.variances.resize(fitted.size());
  for (int j = 1; j < count; ++j) {
    if (knots[j].jumps) continue;
    const auto errors = [&](int place) {
      return std::sqrt(std::max(0.0, grid.rss_through(j, place) - sides.rss()) / variance);
    };
    for (const bool below : {true, false}) {
      double* ends = &profile.ends[(2 * j - (below ? 2 : 1)) * kProfileLevels];
      if (count == 2) ends = nullptr;  // a lone knot's are exact already
      for (const int place : widen_ends(grid.places(), knots[j].x, below, errors, ends)) {
        const double spare = kBandErrors * kBandErrors - errors(place) * errors(place);
        if (spare < 0.0) continue;
        take_in(table, grid.chain_through(j, place), std::sqrt(spare), std::sqrt(variance), fitted,
                profile);
      }
    }
  }
  return profile;
}

}  // namespace fastcurve::core::segments
