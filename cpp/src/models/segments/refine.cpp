#include "models/segments/refine.hpp"

#include <algorithm>
#include <cmath>

#include "models/segments/choose.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core::segments {
namespace {

// Each takes a pass. More are needed only by a knot with nothing to find, which gains nothing.
constexpr int kMostRefinements = 8;
// Bins that blur the RSS by fewer variances of a point cannot pay for a knot. Nor do they matter to
// knots, or to an RSS, of so many times the blur.
constexpr double kHarmlessBlur = 8.0;
// Of the gap between two x. A knot so near one is off it only by rounding.
constexpr double kSnap = 1e-11;

void require_room(const Table& table, const Goal& goal) {
  const int count = std::max(1, goal.segments);
  const std::int64_t points = min_points_for(table, goal, count);
  const std::int64_t distinct = table.distinct();
  if (points - 1 > (distinct - 1) / count) {
    refuse<Undetermined>("segments=", count, " with min_points=", points, " needs at least ",
                         count * (static_cast<double>(points) - 1.0) + 1.0,
                         " distinct x values, got ", distinct, "; lower segments or min_points");
  }
}

/// About how much RSS these knots may owe to lying in cells that span a range of x.
double blur_of(const Table& table, const Knots& knots) {
  const Sides sides(table, knots);
  double blur = 0.0;
  for (int j = 1; j + 1 < static_cast<int>(knots.size()); ++j) {
    const double turn = sides.line(j).slope - sides.line(j - 1).slope;
    const double spread = std::max(table[knots[j].cell - 1].spread, table[knots[j].cell].spread);
    if (spread > 0.0) blur = std::max(blur, spread * turn * turn);
  }
  return blur;
}

/// Whether a search that ended at `coarse_rss` under this blur may have drawn a knot to the blur,
/// or missed a weaker bend for it. `chain` is its result, settled.
bool may_have_misled(double blur, double coarse_rss, const Table& table, const Goal& goal,
                     const Chain& chain) {
  if (!(blur > 0.0) || blur * static_cast<double>(goal.rows) < kHarmlessBlur * coarse_rss) {
    return false;
  }
  const Moves moves(table, min_points_for(table, goal, chain.segments()));
  const double least_worth = moves.removals(chain.knots).front().rss - chain.rss;
  return std::min(least_worth, coarse_rss) < kHarmlessBlur * blur;
}

/// Puts the knots on x that the caller's units can hold.
void round_knots(const Source& source, Knots& knots) {
  const Table& table = source.table();
  for (std::size_t j = 1; j + 1 < knots.size(); ++j) {
    const double below = table[knots[j].cell - 1].x;
    const double above = table[knots[j].cell].x;
    double x = knots[j].x;
    for (const double end : {below, above}) {
      if (std::abs(x - end) < kSnap * (above - below)) x = end;
    }
    knots[j] = table.knot(source.units().to_table(source.units().to_caller(x)));
  }
}

}  // namespace

Knots searched_knots(Source& source, const Goal& goal) {
  require_room(source.table(), goal);
  Chain chain = search(source.table(), goal);
  double blur = blur_of(source.table(), chain.knots);
  bool is_settled = true;
  for (int round = 0; source.refine_around(chain.knots) || !is_settled; ++round) {
    const Table& table = source.table();
    is_settled = true;
    if (round >= kMostRefinements) {
      table.make_room(chain.knots, min_points_for(table, goal, chain.segments()));
      continue;
    }
    const double coarse_rss = chain.rss;
    chain = settle(table, goal, chain.knots, source.rows_per_bin());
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
  round_knots(source, chain.knots);
  return chain.knots;
}

}  // namespace fastcurve::core::segments
