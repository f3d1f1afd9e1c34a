#include "segments/search.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "fastcurve/core/segments.hpp"
#include "fit/criterion.hpp"
#include "segments/grid.hpp"
#include "segments/moves.hpp"

namespace fastcurve::core::segments {
namespace {

// Fewer points to a segment let it chase the noise of one of them.
constexpr std::int64_t kDefaultMinPoints = 5;
// The effort of the search. Ten times as much lowers the RSS of a few noisy problems in 100.
constexpr int kReach = 6;
constexpr std::size_t kExchangedKnots = 5;
constexpr std::size_t kPlacesPerExchange = 2;
constexpr int kNearPlaces = 3;
constexpr int kOutliers = 3;
constexpr int kMostRegrids = 3;
// With more segments, a second even grid or one of all the minima costs much and adds little.
constexpr int kFewSegments = 8;
constexpr int kMostExchanges = 50;
// A start is not worth a descent if its RSS is above the best by this share of the reducible RSS,
// plus that of so many cells, plus this many times what the best start on its grid lost to the
// grid's spacing.
constexpr double kHopelessShare = 0.05;
constexpr double kHopelessCells = 50.0;
constexpr double kGridLossSpread = 4.0;
// A knot that saves so many times the reducible RSS is not worth moving elsewhere.
constexpr double kIndispensable = 3.0;
// Starts are compared after a rough descent, to this share of the variance of one point.
constexpr double kRoughGain = 1e-2;
// In variances of one point: about the most that one knot gains from noise alone.
constexpr double kPlainGain = 8.0;
// A share of the RSS that is only its rounding.
constexpr double kNoGain = 1e-13;
// A step in y takes two more segments to pay off, and a spike three.
constexpr int kPatience = 3;

// On so few cells one point's noise is a large share of the RSS, and so makes many deep minima.
constexpr int kFewCells = 400;
constexpr int kPlacesForFewCells = 200;

/// Many places to a segment, but fewer as the cost, their square times the segments, grows.
int grid_size(const Table& table, int segments) {
  const int count = std::min(16 * segments, 96 + 3 * segments);
  return table.size() <= kFewCells ? std::max(count, kPlacesForFewCells) : count;
}

std::size_t rival_count(const Table& table) { return table.size() <= kFewCells ? 20 : 6; }

/// The search for one number of segments.
class Search {
 public:
  Search(const Table& table, const Goal& goal, int segments)
      : table_(table),
        goal_(goal),
        segments_(segments),
        min_points_(min_points_for(table, goal, segments)),
        moves_(table, min_points_) {}

  const Chain& best() const { return best_; }

  /// Descends from these knots, if there are any, and returns whether that beat the best.
  bool try_start(const Knots& knots, int reach = kReach) {
    if (knots.empty() || is_exact()) return false;
    Chain chain = moves_.polish(knots, reach, rough());
    if (segments_ <= kFewSegments) {
      pool_.insert(pool_.end(), chain.knots.begin(), chain.knots.end());
    }
    const bool clearly = chain.rss < best_.rss * (1.0 - rough());
    if (chain.rss < best_.rss || best_.knots.empty()) best_ = std::move(chain);
    return clearly;
  }

  void try_adding_to(const Knots& fewer) {
    const std::vector<Chain> more = moves_.insertions(fewer);
    if (!more.empty()) try_start(more.front().knots);
  }

  void try_removing_from(const Knots& more) { try_start(moves_.removals(more).front().knots); }

  void explore() {
    if (segments_ > 2 && (best_.knots.empty() || segments_ <= kFewSegments)) {
      try_grid(spread_places(table_, grid_size(table_, segments_)), rival_count(table_), HUGE_VAL);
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
      if (!try_grid(std::move(places), rival_count(table_), hopeless())) break;
    }
  }

  /// Lets all knots move a few cells at once, over ridges that stop each alone.
  void shuffle() {
    for (int round = 0; round < kMostRegrids && segments_ > 2; ++round) {
      Knots places;
      add_near_knots(places);
      if (!try_grid(std::move(places), 1, best_.rss)) break;
    }
  }

  Chain finish() { return moves_.polish(best_.knots, kReach, kNoGain); }

 private:
  bool is_exact() const { return best_.rss <= goal_.rss_floor; }
  double rough() const { return std::max(kNoGain, kRoughGain / static_cast<double>(goal_.rows)); }

  /// The RSS above which a start is not worth a descent.
  double hopeless() const {
    if (table_.size() <= kFewCells) return HUGE_VAL;
    return best_.rss + reducible() * (kHopelessShare + kHopelessCells / table_.size());
  }
  double reducible() const { return std::max(0.0, best_.rss - table_.least_rss()); }

  bool try_grid(Knots places, std::size_t rivals, double ceiling) {
    bool gained = false;
    double most_gain = 0.0;
    for (const Chain& rival :
         Grid(table_, std::move(places), segments_, min_points_, ceiling).rivals(rivals)) {
      if (rival.rss > hopeless() + kGridLossSpread * most_gain) break;
      if (rival.knots == best_.knots) continue;
      gained = try_start(rival.knots) || gained;
      if (most_gain == 0.0) most_gain = std::max(0.0, rival.rss - best_.rss);
    }
    return gained;
  }

  /// Takes one of the least useful knots to a better place, if it finds one.
  bool exchange() {
    std::vector<Chain> fewer = moves_.removals(best_.knots);
    fewer.resize(std::min(fewer.size(), kExchangedKnots));
    for (const Chain& rest : fewer) {
      if (rest.rss > hopeless() + kIndispensable * reducible()) break;
      std::vector<Chain> more = moves_.insertions(rest.knots);
      more.resize(std::min(more.size(), kPlacesPerExchange));
      for (const Chain& chain : more) {
        const bool is_new = std::abs(chain.rss - best_.rss) > best_.rss * rough();
        if (is_new && chain.rss < hopeless() && try_start(chain.knots)) return true;
      }
    }
    return false;
  }

  /// Adds a few knots where the data plainly wants them, and then drops as many. That finds narrow
  /// features, which repay no single knot that an exchange could bring.
  bool overshoot() {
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

  void add_place(int cell, Knots& places) const {
    if (cell >= 0 && cell < table_.size()) places.push_back(table_.on(cell));
  }

  void add_near_knots(Knots& places) const {
    places.insert(places.end(), best_.knots.begin(), best_.knots.end());
    for (int j = 1; j < segments_; ++j) {
      for (int step = -kNearPlaces; step <= kNearPlaces; ++step) {
        add_place(best_.knots[j].cell + step, places);
      }
    }
  }

  /// A spike or a step needs several knots close together, which no even grid offers.
  void add_near_outliers(Knots& places) const {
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
    for (auto miss = misses.begin(); miss != end; ++miss) {
      const Knot peak = table_.on(miss->second);
      add_place(table_.latest_before(peak, min_points_), places);
      add_place(peak.cell, places);
      add_place(table_.earliest_after(peak, min_points_), places);
    }
  }

  const Table& table_;
  const Goal& goal_;
  int segments_;
  std::int64_t min_points_;
  Moves moves_;
  Chain best_;
  Knots pool_;  // of the local minima so far, which a grid can combine anew
};

/// About the RSS that noise alone would leave, from separate lines through many short runs.
double noise_rss(const Table& table, std::int64_t rows) {
  constexpr int kCellsPerRun = 4;
  const int runs = std::clamp(table.size() / kCellsPerRun, 1, 4 * kMostSegments);
  const auto edge = [&](std::int64_t run) { return static_cast<int>(run * table.size() / runs); };
  double rss = 0.0;
  for (int run = 0; run < runs; ++run) rss += table.range(edge(run), edge(run + 1)).rss;
  return rss * static_cast<double>(rows) / std::max(1.0, static_cast<double>(rows) - 2.0 * runs);
}

/// Quick searches for ever more segments, and then full ones for the counts that score well.
Chain choose(const Table& table, const Goal& goal, const Knots& known) {
  const std::int64_t room =
      goal.min_points > 0 ? (table.distinct() - 1) / (goal.min_points - 1) : table.distinct();
  const auto most = static_cast<int>(std::clamp<std::int64_t>(
      std::min({room, table.distinct() / 2, std::int64_t{table.size() - 1}}), 1, kMostSegments));
  const auto score = [&](double rss, int segments) {
    return information_criterion(std::max(rss, goal.rss_floor), goal.rows, 2.0 * segments);
  };
  std::vector<Search> ladder;  // k segments at k - 1
  const auto score_of = [&](int k) { return score(ladder[k - 1].best().rss, k); };
  ladder.emplace_back(table, goal, 1).explore();

  const double noise = noise_rss(table, goal.rows);
  std::unique_ptr<Grid> grid;
  int chosen = 1;
  for (int k = 2, covered = 0; k <= most; ++k) {
    const int ahead = static_cast<int>(known.size()) - 1 - k;
    const double hope = k <= chosen + kPatience || ahead >= 0 ? 0.0 : noise;
    if (!(score(hope, k) < score_of(chosen))) break;
    if (k > covered) {
      covered = std::min(most, 4 * k + 2);
      grid = std::make_unique<Grid>(table, spread_places(table, grid_size(table, covered / 2 + 1)),
                                    covered, min_points_for(table, goal, covered));
    }
    Search& next = ladder.emplace_back(table, goal, k);
    if (ahead == 0) next.try_start(known);
    next.try_start(grid->best(k));
    next.try_adding_to(ladder[k - 2].best().knots);
    if (next.best().knots.empty()) next.explore();
    if (score_of(k) < score_of(chosen)) chosen = k;
  }

  // A quick search may need a spare knot to find what a full one finds without.
  const double margin = std::log(static_cast<double>(goal.rows));
  const int top = static_cast<int>(ladder.size());
  for (int k = std::min(top, chosen + kPatience); k >= std::max(1, chosen - 1); --k) {
    if (k < top) ladder[k - 1].try_removing_from(ladder[k].best().knots);
    if (k <= kFewSegments && score_of(k) < score_of(chosen) + margin) ladder[k - 1].explore();
    if (score_of(k) <= score_of(chosen)) chosen = k;
  }
  // Among many segments a neighbouring count differs too little to repay a full search.
  if (chosen > kFewSegments) {
    ladder[chosen - 1].explore();
    for (; chosen > 1; --chosen) {
      ladder[chosen - 2].try_removing_from(ladder[chosen - 1].best().knots);
      if (score_of(chosen - 1) > score_of(chosen)) break;
    }
  }
  return ladder[chosen - 1].finish();
}

}  // namespace

std::int64_t min_points_for(const Table& table, const Goal& goal, int segments) {
  if (goal.min_points > 0) return goal.min_points;
  return std::clamp<std::int64_t>(table.distinct() / segments, 2, kDefaultMinPoints);
}

Chain search(const Table& table, const Goal& goal, const Knots& known) {
  if (goal.segments == 0) return choose(table, goal, known);
  Search one(table, goal, goal.segments);
  one.try_start(known);
  one.explore();
  return one.finish();
}

Chain settle(const Table& table, const Goal& goal, const Knots& knots, int reach) {
  Search near(table, goal, static_cast<int>(knots.size()) - 1);
  near.try_start(knots);
  near.try_start(Knots(near.best().knots), reach / std::max(1, near.best().segments() - 1));
  near.shuffle();
  return near.finish();
}

}  // namespace fastcurve::core::segments
