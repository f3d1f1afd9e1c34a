// Dynamic programming over a grid of places for knots: the starts of the search.
#pragma once

#include <utility>

#include "models/segments/table.hpp"

namespace fastcurve::core::segments {

/// About `count` places: on evenly spread cells, or on all and evenly between them. `phase`, in
/// (0, 1), shifts them. If there may be jumps, the largest steps between cells get places too.
Knots spread_places(const Table& table, int count, double phase = 0.5);

/// For each knot number and place it keeps one best part of a chain, although which is best depends
/// on how the chain goes on. So its chains are good, but not always the best on the grid.
class Grid {
 public:
  /// Finds chains of up to `segments` with knots at `places`, given in any order.
  Grid(const Table& table, Knots places, int segments, std::int64_t min_points)
      : Grid(table, std::move(places), segments, min_points, HUGE_VAL, {}) {}

  /// Finds chains with as many segments as `guide`. It saves time by ignoring those whose RSS is
  /// above `ceiling`, or that have far more or fewer knots before some place than `guide` has.
  Grid(const Table& table, Knots places, const Knots& guide, std::int64_t min_points,
       double ceiling)
      : Grid(table, std::move(places), static_cast<int>(guide.size()) - 1, min_points, ceiling,
             guide) {}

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

  Grid(const Table& table, Knots places, int segments, std::int64_t min_points, double ceiling,
       const Knots& guide);

  /// Where a part is kept. All that are outside the band share the last entry, which stays empty.
  std::size_t at(int knot, int place) const {
    const auto row = static_cast<std::size_t>(knot - first_knot_[place]);
    return row < band_ ? row * places_.size() + place : band_ * places_.size();
  }
  std::vector<Part> sweep(bool from_left) const;
  Knots left_part(int knot, int place) const;
  Knots with_kinds(Knots knots) const;

  const Table& table_;
  int segments_;
  std::size_t band_;  // how many knot numbers a place may take
  // Every chain pays the RSS within the blocks. Parts leave it out, which tightens their bounds.
  double common_rss_ = 0.0;
  double ceiling_;
  Knots places_;
  std::vector<int> ends_;  // for each place, the end of the cells that a segment up to it covers
  std::vector<int> first_knot_;  // for each place, the lowest of those numbers
  std::vector<Line> blocks_;     // between neighbouring places
  std::vector<int> earliest_;    // for each place, the first at which a segment from it may end
  std::vector<Line> ahead_;      // for each place, the points that a segment from it must cover
  std::vector<Part> left_;       // (band, places), and one more
  std::vector<Part> right_;      // the same, made when first needed
};

}  // namespace fastcurve::core::segments
