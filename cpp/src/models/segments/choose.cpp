#include "models/segments/choose.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "fastcurve/core/segments.hpp"
#include "models/segments/leap.hpp"

namespace fastcurve::core::segments {
namespace {

// Many segments that leave so many times the noise's RSS are only a step to more, and their descent
// may stop at a gain of this share.
constexpr double kFarAboveNoise = 1.1;
constexpr double kHastyGain = 1e-2;
// In a leap, each knot must explain this share of the RSS above the noise's. A lower price would
// buy knots that only make up for the spacing of the places.
constexpr double kLeapShare = 0.25 / kMostSegments;

int most_segments(const Table& table, const Goal& goal) {
  const std::int64_t room = (table.distinct() - 1) / (goal.min_points - 1);
  return static_cast<int>(std::clamp<std::int64_t>(
      std::min({room, table.distinct() / 2, std::int64_t{table.size() - 1}}), 1, kMostSegments));
}

/// Quick searches for one count of segments after another, and full ones for those that score well.
class Ladder {
 public:
  Ladder(const Table& table, const Goal& goal)
      : table_(table), goal_(goal), most_(most_segments(table, goal)) {}

  Chain choose(const Knots& known) {
    const int count = static_cast<int>(known.size()) - 1;
    if (count > kManySegments && count <= most_) {
      chosen_ = count;
      rung(count).try_start(known);
      descend(kPatience);
      climb({}, false);
    } else {
      rung(1).explore();
      climb(known, true);
    }
    explore_near_chosen();
    return rung(chosen_).finish();
  }

 private:
  Search& rung(int k) { return rungs_.try_emplace(k, table_, goal_, k).first->second; }
  double score(double rss, int k) const {
    return goal_.noise.score(std::max(rss, goal_.rss_floor), goal_.rows,
                             2.0 + goal_.parameters * (k - 1));
  }
  double score(int k) { return score(rung(k).best().rss, k); }

  /// Adds segments for as long as more might score better, and at least up to those of `known`.
  void climb(const Knots& known, bool with_grids) {
    const double noise = goal_.noise.is_correlated()
                             ? goal_.noise.variance * static_cast<double>(goal_.rows)
                             : noise_rss(table_, goal_.rows);
    std::optional<Grid> grid;
    for (int k = chosen_ + 1, covered = 0; k <= most_; ++k) {
      const int ahead = static_cast<int>(known.size()) - 1 - k;
      const double hope = k <= chosen_ + kPatience || ahead >= 0 ? 0.0 : noise;
      if (!(score(hope, k) < score(chosen_))) break;
      if (k > covered && k > kFewSegments && ahead < 0 && k == chosen_ + 1) {
        if (leap(noise)) {
          with_grids = false;
          grid.reset();
          covered = chosen_ + kPatience;
          k = chosen_;
          continue;
        }
        if (!with_grids) covered = 2 * k;
      }
      if (with_grids && k > covered) {
        covered = std::min(most_, 4 * k + 2);
        grid.emplace(table_, spread_places(table_, grid_size(table_, covered / 2 + 1)), covered,
                     goal_.min_points);
      }
      Search& next = rung(k);
      const Chain& last = rung(k - 1).best();
      const bool is_hasty = k > kFewSegments && ahead != 0 && last.rss > kFarAboveNoise * noise;
      if (ahead == 0) next.try_start(known);
      for (const Knots& start : {grid ? grid->best(k) : Knots{}, next.with_one_more(last.knots)}) {
        if (is_hasty) {
          next.try_roughly(start, kHastyGain);
        } else {
          next.try_start(start);
        }
      }
      if (next.best().knots.empty()) next.explore();
      if (score(k) < score(chosen_)) chosen_ = k;
    }
  }

  /// Goes straight to many more segments if the data plainly want them, and returns whether it did.
  bool leap(double noise) {
    const double rss = rung(chosen_).best().rss;
    const double price =
        std::max(goal_.noise.price(goal_.rows, goal_.parameters), kLeapShare * (rss - noise));
    if (!(rss - noise > kManySegments * price && price > goal_.rss_floor)) return false;
    Knots knots = priced_chain(table_, goal_.min_points, price);
    for (double higher = 2.0 * price; static_cast<int>(knots.size()) - 1 > most_; higher *= 2.0) {
      knots = priced_chain(table_, goal_.min_points, higher);
    }
    const int count = static_cast<int>(knots.size()) - 1;
    if (count <= rungs_.rbegin()->first + kPatience) return false;
    rung(count).try_start(knots);
    if (!(score(count) < score(chosen_))) {
      rungs_.erase(count);
      return false;
    }
    chosen_ = count;
    descend(kPatience);
    return true;
  }

  /// Drops knots until so many in a row have not paid.
  void descend(int patience) {
    for (int k = chosen_ - 1; k >= std::max(1, chosen_ - patience); --k) {
      rung(k).try_removing_from(rung(k + 1).best().knots);
      if (score(k) <= score(chosen_)) chosen_ = k;
    }
  }

  void explore_near_chosen() {
    // A quick search may need a spare knot to find what a full one finds without.
    const double margin = std::log(static_cast<double>(goal_.rows));
    const int top = rungs_.rbegin()->first;
    for (int k = std::min(top, chosen_ + kPatience); k >= std::max(1, chosen_ - 1); --k) {
      if (k < top) rung(k).try_removing_from(rung(k + 1).best().knots);
      if (k <= kFewSegments && score(k) < score(chosen_) + margin) rung(k).explore();
      if (score(k) <= score(chosen_)) chosen_ = k;
    }
    // Among many segments a neighbouring count differs too little to repay a full search.
    if (chosen_ <= kFewSegments) return;
    if (chosen_ <= kManySegments || table_.is_exact_at(rung(chosen_).best().knots))
      rung(chosen_).explore();
    descend(1);
  }

  const Table& table_;
  const Goal& goal_;
  int most_;
  int chosen_ = 1;
  std::map<int, Search> rungs_;  // by their number of segments
};

}  // namespace

double noise_rss(const Table& table, std::int64_t rows) {
  constexpr int kCellsPerRun = 4;
  const int runs = std::clamp(table.size() / kCellsPerRun, 1, 4 * kMostSegments);
  const auto edge = [&](std::int64_t run) { return static_cast<int>(run * table.size() / runs); };
  double rss = 0.0;
  for (int run = 0; run < runs; ++run) rss += table.range(edge(run), edge(run + 1)).rss;
  return rss * static_cast<double>(rows) / std::max(1.0, static_cast<double>(rows) - 2.0 * runs);
}

Chain search(const Table& table, const Goal& goal, const Knots& known) {
  if (goal.segments == 0 && !table.is_even()) {
    // Points say the less of the count the noisier they are, but the fit is least squares.
    const Table evened = table.evened();
    return settle(table, goal, Ladder(evened, goal).choose(known).knots, kReach);
  }
  if (goal.segments == 0) return Ladder(table, goal).choose(known);
  Search one(table, goal, goal.segments);
  one.try_start(known);
  one.explore();
  return one.finish();
}

}  // namespace fastcurve::core::segments
