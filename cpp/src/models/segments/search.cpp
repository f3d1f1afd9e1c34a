#include "models/segments/search.hpp"

#include <algorithm>
#include <utility>

namespace fastcurve::core::segments {
namespace {

// The effort of the search. Ten times as much lowers the RSS of a few noisy problems in 100.
constexpr int kHastyReach = 1;
constexpr std::size_t kExchangedKnots = 5;
constexpr std::size_t kPlacesPerExchange = 2;
constexpr int kNearPlaces = 3;
constexpr int kOutliers = 3;
constexpr int kMostRegrids = 3;
constexpr int kMostExchanges = 50;
// A start is not worth a descent if its RSS is above the best by this share of the reducible RSS,
// plus that of so many cells, plus this many times what the best start on its grid lost to the
// grid's spacing.
constexpr double kCeilingShare = 0.05;
constexpr double kCeilingCells = 50.0;
constexpr double kGridLossSpread = 4.0;
// A knot that saves so many times the reducible RSS is not worth moving elsewhere.
constexpr double kIndispensable = 3.0;
// Starts are compared after a rough descent, to this share of the variance of one point.
constexpr double kRoughGain = 1e-2;
// In variances of one point: about the most that one knot gains from noise alone.
constexpr double kPlainGain = 8.0;
// A share of the RSS that is only its rounding.
constexpr double kNoGain = 1e-13;

// On so few cells one point's noise is a large share of the RSS, and so makes many deep minima.
constexpr int kFewCells = 400;
constexpr int kPlacesForFewCells = 200;

std::size_t rival_count(const Table& table) { return table.size() <= kFewCells ? 20 : 6; }

}  // namespace

/// Many places to a segment, but fewer as the cost, their square times the segments, grows.
int grid_size(const Table& table, int segments) {
  const int count = std::min(16 * segments, 96 + 3 * segments);
  return table.size() <= kFewCells ? std::max(count, kPlacesForFewCells) : count;
}

Search::Search(const Table& table, const Goal& goal, int segments)
    : table_(table),
      goal_(goal),
      segments_(segments),
      min_points_(goal.min_points),
      moves_(table, min_points_) {}

bool Search::try_start(const Knots& knots, int reach) {
  if (knots.empty() || is_exact()) return false;
  Chain chain = moves_.polish(knots, reach, rough());
  if (segments_ <= kFewSegments) {
    pool_.insert(pool_.end(), chain.knots.begin(), chain.knots.end());
  }
  const bool clearly = chain.rss < best_.rss * (1.0 - rough());
  if (chain.rss < best_.rss || best_.knots.empty()) best_ = std::move(chain);
  return clearly;
}

void Search::try_roughly(const Knots& knots, double tolerance) {
  if (knots.empty()) return;
  Chain chain = moves_.polish(knots, kHastyReach, tolerance);
  if (chain.rss < best_.rss) best_ = std::move(chain);
}

Knots Search::with_one_more(const Knots& fewer) const {
  std::vector<Chain> more = moves_.insertions(fewer);
  return more.empty() ? Knots{} : std::move(more.front().knots);
}

void Search::try_removing_from(const Knots& more) {
  try_start(moves_.removals(more).front().knots);
}

void Search::explore() {
  if (segments_ > 2 && (best_.knots.empty() || segments_ <= kFewSegments)) {
    try_grid({table_, spread_places(table_, grid_size(table_, segments_)), segments_, min_points_},
             rival_count(table_));
  }
  if (best_.knots.empty()) {
    Knots packed(segments_ + 1, table_.first());
    packed.back() = table_.last();
    try_start(packed, table_.size());
  }
  for (int round = 0; round < kMostRegrids && segments_ > 2 && !is_exact(); ++round) {
    for (int done = 0; done < kMostExchanges && (exchange() || overshoot());) ++done;
    const double phase = (round + 0.25) / kMostRegrids;
    Knots places = spread_places(table_, grid_size(table_, segments_) / 2, phase);
    places.insert(places.end(), pool_.begin(), pool_.end());
    add_near_knots(places);
    add_near_outliers(places);
    if (!try_grid({table_, std::move(places), best_.knots, min_points_, start_ceiling()},
                  rival_count(table_)))
      break;
  }
}

void Search::shuffle() {
  for (int round = 0; round < kMostRegrids && segments_ > 2; ++round) {
    Knots places;
    add_near_knots(places);
    if (!try_grid({table_, std::move(places), best_.knots, min_points_, best_.rss}, 1)) break;
  }
}

Chain Search::finish() { return moves_.polish(best_.knots, kReach, kNoGain); }

bool Search::is_exact() const { return best_.rss <= goal_.rss_floor; }
double Search::rough() const {
  return std::max(kNoGain, kRoughGain / static_cast<double>(goal_.rows));
}

/// The RSS above which a start is not worth a descent.
double Search::start_ceiling() const {
  if (table_.size() <= kFewCells) return HUGE_VAL;
  return best_.rss + reducible() * (kCeilingShare + kCeilingCells / table_.size());
}
double Search::reducible() const { return std::max(0.0, best_.rss - table_.least_rss()); }

bool Search::try_grid(Grid grid, std::size_t rivals) {
  bool gained = false;
  double most_gain = 0.0;
  for (const Chain& rival : grid.rivals(rivals)) {
    if (rival.rss > start_ceiling() + kGridLossSpread * most_gain) break;
    if (rival.knots == best_.knots) continue;
    gained = try_start(rival.knots) || gained;
    if (most_gain == 0.0) most_gain = std::max(0.0, rival.rss - best_.rss);
  }
  return gained;
}

/// Takes one of the least useful knots to a better place, if it finds one.
bool Search::exchange() {
  std::vector<Chain> fewer = moves_.removals(best_.knots);
  fewer.resize(std::min(fewer.size(), kExchangedKnots));
  for (const Chain& rest : fewer) {
    if (rest.rss > start_ceiling() + kIndispensable * reducible()) break;
    std::vector<Chain> more = moves_.insertions(rest.knots);
    more.resize(std::min(more.size(), kPlacesPerExchange));
    for (const Chain& chain : more) {
      const bool is_new = std::abs(chain.rss - best_.rss) > best_.rss * rough();
      if (is_new && chain.rss < start_ceiling() && try_start(chain.knots)) return true;
    }
  }
  return false;
}

/// Adds a few knots where the data plainly wants them, and then drops as many. That finds narrow
/// features, which repay no single knot that an exchange could bring.
bool Search::overshoot() {
  Chain chain = best_;
  while (chain.segments() < segments_ + kPatience && chain.rss > goal_.rss_floor) {
    const std::vector<Chain> more = moves_.insertions(chain.knots);
    const double plain_gain = kPlainGain * chain.rss / static_cast<double>(goal_.rows);
    if (more.empty() || more.front().rss > chain.rss - plain_gain) break;
    chain = moves_.polish(more.front().knots, kReach, rough());
  }
  if (chain.segments() == segments_) return false;
  while (chain.segments() > segments_ + 1) {
    chain = moves_.polish(moves_.removals(chain.knots).front().knots, kReach, rough());
  }
  return try_start(moves_.removals(chain.knots).front().knots);
}

void Search::add_place(int cell, Knots& places) const {
  if (cell >= 0 && cell < table_.size()) places.push_back(table_.on(cell));
}

void Search::add_near_knots(Knots& places) const {
  places.insert(places.end(), best_.knots.begin(), best_.knots.end());
  for (int j = 1; j < segments_; ++j) {
    for (int step = -kNearPlaces; step <= kNearPlaces; ++step) {
      add_place(best_.knots[j].cell + step, places);
    }
  }
}

/// A spike or a step needs several knots close together, which no even grid offers.
void Search::add_near_outliers(Knots& places) const {
  const Sides sides(table_, best_.knots);
  std::vector<std::pair<double, int>> misses;
  misses.reserve(table_.size());
  for (int j = 0; j < segments_; ++j) {
    const Line line = sides.line(j);
    for (int c = best_.knots[j].cell; c < best_.knots[j + 1].cell; ++c) {
      const double miss = table_[c].y - line(table_[c].x);
      misses.emplace_back(-table_[c].weight * miss * miss, c);
    }
  }
  const auto end = misses.begin() + std::min(kOutliers, table_.size());
  std::partial_sort(misses.begin(), end, misses.end());
  const std::int64_t ample = std::max(min_points_, table_.prices().ample_points);
  for (auto miss = misses.begin(); miss != end; ++miss) {
    const Knot peak = table_.on(miss->second);
    add_place(peak.cell, places);
    for (const std::int64_t points : {min_points_, ample}) {
      add_place(table_.latest_before(peak, points), places);
      add_place(table_.earliest_after(peak, points), places);
    }
  }
}

Chain settle(const Table& table, const Goal& goal, const Knots& knots, int reach) {
  Search local(table, goal, static_cast<int>(knots.size()) - 1);
  local.try_start(knots);
  local.try_start(Knots(local.best().knots), reach / std::max(1, local.best().segments() - 1));
  if (local.best().segments() <= kManySegments || table.is_exact_at(local.best().knots))
    local.shuffle();
  return local.finish();
}

}  // namespace fastcurve::core::segments
