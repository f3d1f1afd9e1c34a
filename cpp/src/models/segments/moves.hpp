// Local changes to a chain of knots, each of which keeps every segment wide enough.
#pragma once

#include "models/segments/table.hpp"

namespace fastcurve::core::segments {

class Moves {
 public:
  /// Each segment is to cover `min_points` distinct x. With `keeps_kinds`, no bend becomes a jump.
  Moves(const Table& table, std::int64_t min_points, bool keeps_kinds = false)
      : table_(table), min_points_(min_points), keeps_kinds_(keeps_kinds) {}

  /// Descends from these knots until a round gains no more than `tolerance` of the RSS. In one
  /// round, a knot looks at every place within `reach` cells.
  Chain polish(Knots knots, int reach, double tolerance) const;

  /// The chain with one more knot at its best place, for each segment that has room; best first.
  std::vector<Chain> insertions(const Knots& knots) const;

  /// The chain without one of its knots, for each; best first.
  std::vector<Chain> removals(const Knots& knots) const;

 private:
  struct Place {
    Knot knot;
    double rss = HUGE_VAL;
  };

  Place best_place(const Line& left, const Knot& a, const Knot& b, const Line& right,
                   int first_cell, int last_cell, bool may_jump) const;
  void stop_swings(Knots& knots) const;
  void move_each(Chain& chain, int reach) const;
  void move_together(Chain& chain, bool keep_those_on_cells) const;
  void slide_runs(Chain& chain) const;
  bool accept(Knots& trial, Chain& chain) const;

  const Table& table_;
  std::int64_t min_points_;
  bool keeps_kinds_;
};

}  // namespace fastcurve::core::segments
