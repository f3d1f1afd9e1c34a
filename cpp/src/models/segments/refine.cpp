#include "models/segments/refine.hpp"

#include <algorithm>
#include <cmath>

#include "fastcurve/core/segments.hpp"
#include "models/segments/choose.hpp"

namespace fastcurve::core::segments {
namespace {

// Each takes a pass. More are needed only by a knot with nothing to find, which gains nothing.
constexpr int kMostRefinements = 8;
// Bins that blur the RSS by fewer variances of a point cannot pay for a knot. Nor do they matter to
// knots, or to an RSS, of so many times the blur.
constexpr double kHarmlessBlur = 8.0;
// Of the gap between two x. A knot so near one is off it only by rounding.
constexpr double kSnap = 1e-11;
// A share of the RSS that is only its rounding.
constexpr double kHeldGain = 1e-12;

/// About how much RSS these knots may owe to lying in cells that span a range of x.
double blur_of(const Table& table, const Knots& knots) {
  const Sides sides(table, knots);
  double blur = 0.0;
  for (int j = 1; j + 1 < static_cast<int>(knots.size()); ++j) {
    const Line left = sides.line(j - 1);
    const Line right = sides.line(j);
    const double turn = right.slope - left.slope;
    const double step = knots[j].jumps ? right(knots[j].x) - left(knots[j].x) : 0.0;
    for (const Line* cell : {&table[knots[j].cell - 1], &table[knots[j].cell]}) {
      if (!(cell->spread > 0.0)) continue;
      blur = std::max(blur, cell->spread * turn * turn + cell->weight * step * step / 4.0);
    }
  }
  return blur;
}

/// Whether a search that ended at `coarse_rss` under this blur may have drawn a knot to the blur,
/// or missed a weaker bend for it. `chain` is its result, settled.
bool may_have_misled(double blur, double coarse_rss, const Table& table, const Goal& goal,
                     const Chain& chain) {
  if (!(blur > 0.0) || chain.segments() == 1 ||
      blur * static_cast<double>(goal.rows) < kHarmlessBlur * coarse_rss) {
    return false;
  }
  const Moves moves(table, goal.min_points);
  const double least_worth = moves.removals(chain.knots).front().rss - chain.rss;
  return std::min(least_worth, coarse_rss) < kHarmlessBlur * blur;
}

/// The first of these knots that the others, which are one fewer, lack.
const Knot& odd_knot(const Knots& more, const Knots& fewer) {
  return *std::mismatch(fewer.begin(), fewer.end(), more.begin()).second;
}

/// A sharp feature within a bin takes more knots than it needs once the bin is open.
void drop_spare_knots(const Table& table, const Goal& goal, Chain& chain) {
  const Moves moves(table, goal.min_points);
  const double price = goal.noise.price(goal.rows, goal.parameters);
  while (chain.segments() > 1) {
    Chain fewer = std::move(moves.removals(chain.knots).front());
    const int cell = odd_knot(chain.knots, fewer.knots).cell;
    if (fewer.rss > chain.rss + kHarmlessBlur * price) return;
    fewer = moves.polish(std::move(fewer.knots), kReach, kHeldGain);
    if (fewer.rss > chain.rss + price * table.level(cell)) return;
    chain = std::move(fewer);
  }
}

/// At the limit of segments, those spare knots may have crowded out others.
void add_wanted_knots(const Table& table, const Goal& goal, Chain& chain) {
  const Moves moves(table, goal.min_points);
  const double price = goal.noise.price(goal.rows, goal.parameters);
  while (chain.segments() < kMostSegments && chain.rss > goal.rss_floor) {
    std::vector<Chain> more = moves.insertions(chain.knots);
    if (more.empty()) return;
    const double least_gain = price * table.level(odd_knot(more[0].knots, chain.knots).cell) +
                              blur_of(table, chain.knots) * kHarmlessBlur;
    if (more[0].rss > chain.rss - least_gain) return;
    chain = moves.polish(std::move(more[0].knots), kReach, kHeldGain);
  }
}

}  // namespace

void round_knots(const Source& source, Knots& knots) {
  const Table& table = source.table();
  for (std::size_t j = 1; j + 1 < knots.size(); ++j) {
    const double below = table[knots[j].cell - 1].x;
    const double above = table[knots[j].cell].x;
    double x = knots[j].x;
    for (const double end : {below, above}) {
      if (std::abs(x - end) < kSnap * (above - below)) x = end;
    }
    x = source.units().to_table(source.units().to_caller(x));
    if (knots[j].jumps) {
      knots[j].x = x > below ? x : above;
    } else {
      knots[j] = table.knot(x);
    }
  }
}

Knots held_knots(Source& source, const Goal& goal, Knots knots) {
  source.table().make_room(knots, goal.min_points);
  source.refine_around(knots);
  for (int round = 0; round < kMostRefinements; ++round) {
    const Moves moves(source.table(), goal.min_points, true);
    knots = moves.polish(std::move(knots), kReach, kHeldGain).knots;
    if (!source.refine_around(knots)) return knots;
  }
  do {
    source.table().make_room(knots, goal.min_points);
  } while (source.refine_around(knots));
  return knots;
}

Knots refined_knots(Source& source, const Goal& goal, Chain chain) {
  double blur = blur_of(source.table(), chain.knots);
  bool is_settled = true;
  const bool was_capped = goal.segments == 0 && chain.segments() == kMostSegments;
  for (int round = 0; source.refine_around(chain.knots) || !is_settled; ++round) {
    const Table& table = source.table();
    is_settled = true;
    if (round >= kMostRefinements) {
      table.make_room(chain.knots, goal.min_points);
      continue;
    }
    const double coarse_rss = chain.rss;
    chain = settle(table, goal, chain.knots, source.rows_per_bin());
    if (goal.segments == 0) drop_spare_knots(table, goal, chain);
    if (was_capped) add_wanted_knots(table, goal, chain);
    if (!may_have_misled(blur, coarse_rss, table, goal, chain)) {
      blur = blur_of(table, chain.knots);
      continue;
    }
    const Table thinned = source.thinned(chain.knots);
    chain = search(thinned, goal, thinned.placed(chain.knots));
    blur = blur_of(thinned, chain.knots);
    chain.knots = table.placed(chain.knots);
    is_settled = false;
  }
  return chain.knots;
}

}  // namespace fastcurve::core::segments
