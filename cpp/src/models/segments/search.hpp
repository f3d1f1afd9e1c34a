// The search for the best places of a given number of knots on a table.
#pragma once

#include "models/segments/evidence.hpp"
#include "models/segments/grid.hpp"
#include "models/segments/moves.hpp"

namespace fastcurve::core::segments {

/// The cells to each side that a knot looks at in one step of a descent.
inline constexpr int kReach = 6;
/// With more segments, a second even grid or one of all the minima costs much and adds little.
inline constexpr int kFewSegments = 8;
/// With more, a chain is too dear to find again from one segment up, or to search in full where the
/// table is only a stand-in for finer ones.
inline constexpr int kManySegments = 2 * kFewSegments;
/// A step in y takes two more segments to pay off, and a spike three.
inline constexpr int kPatience = 3;

struct Goal {
  int segments;  // 0: choose
  std::int64_t min_points;
  std::int64_t rows;
  double rss_floor;  // an RSS this low is as good as none
  Evidence noise;
  /// What the criterion counts for a segment.
  double parameters = 2.0;
};

/// How many places a grid for so many segments should have.
int grid_size(const Table& table, int segments);

/// Keeps the best chain that it has met. The table must have room for the segments.
class Search {
 public:
  Search(const Table& table, const Goal& goal, int segments);

  /// Without knots until a start has been tried.
  const Chain& best() const { return best_; }

  /// Descends from these knots, if there are any, and returns whether that beat the best.
  bool try_start(const Knots& knots, int reach = kReach);
  /// A hasty descent, which stops once it gains under this share of the RSS.
  void try_roughly(const Knots& knots, double tolerance);
  /// These knots and the best one more; none if there is no room.
  Knots with_one_more(const Knots& fewer) const;
  void try_removing_from(const Knots& more);

  /// The full search, which needs no start.
  void explore();
  /// Lets all knots move a few cells at once, over ridges that stop each alone.
  void shuffle();
  /// The best chain, descended to the last digit.
  Chain finish();

 private:
  bool is_exact() const;
  double rough() const;
  double start_ceiling() const;
  double reducible() const;
  bool try_grid(Grid grid, std::size_t rivals);
  bool exchange();
  bool overshoot();
  void add_place(int cell, Knots& places) const;
  void add_near_knots(Knots& places) const;
  void add_near_outliers(Knots& places) const;

  const Table& table_;
  const Goal& goal_;
  int segments_;
  std::int64_t min_points_;
  Moves moves_;
  Chain best_;
  Knots pool_;  // of the local minima so far, which a grid can combine anew
};

/// The best chain near one that was found on a coarser table, whose cells held about `reach` of
/// this one's.
Chain settle(const Table& table, const Goal& goal, const Knots& knots, int reach);

}  // namespace fastcurve::core::segments
