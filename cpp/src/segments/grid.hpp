// Dynamic programming over a grid of places for knots: the starts of the search.
#pragma once

#include "segments/table.hpp"

namespace fastcurve::core::segments {

/// About `count` places: on evenly spread cells, or on all and evenly between them. `phase`, in
/// (0, 1), shifts them.
Knots spread_places(const Table& table, int count, double phase = 0.5);

/// For each knot number and place it keeps one best part of a chain, although which is best depends
/// on how the chain goes on. So its chains are good, but not always the best on the grid.
class Grid {
 public:
  /// Finds chains of up to `segments` with knots at `places`, given in any order. It saves
  /// time by ignoring those whose RSS is above `ceiling`.
  Grid(const Table& table, Knots places, int segments, std::int64_t min_points,
       double ceiling = HUGE_VAL);

  /// Empty if the grid has no room for so many segments.
  Knots best(int segments) const;

  /// Up to `count` different chains with all the segments, best first. Each is the best through
  /// some place, and better than those through the places next to it.
  std::vector<Chain> rivals(std::size_t count);

  /// Ascending, the ends of the data included.
  const Knots& places() const { return places_; }

  /// Of the best chain with all the segments that has this knot at this place; infinite if none.
  double rss_through(int knot, int place);
  Knots chain_through(int knot, int place);

 private:
  /// The part of a chain on one side of a knot.
  struct Part {
    Line line{0.0, 0.0, 0.0, 0.0, 0.0, HUGE_VAL};  // seen from the knot
    double score = HUGE_VAL;
    int neighbour = 0;  // the place of the next knot on that side
  };

  std::size_t at(int knot, int place) const { return knot * places_.size() + place; }
  std::vector<Part> sweep(bool from_left) const;
  Knots left_part(int knot, int place) const;

  int segments_;
  // Every chain pays the RSS within the blocks. Parts leave it out, which tightens their bounds.
  double common_rss_ = 0.0;
  double ceiling_;
  Knots places_;
  std::vector<Line> blocks_;   // between neighbouring places
  std::vector<int> earliest_;  // for each place, the first at which a segment from it may end
  std::vector<Line> ahead_;    // for each place, the points that a segment from it must cover
  std::vector<Part> left_;     // (segments + 1, places)
  std::vector<Part> right_;    // the same, made when first needed
};

}  // namespace fastcurve::core::segments
