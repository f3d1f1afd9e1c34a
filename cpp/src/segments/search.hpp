// The search for the best knots on a table, and for their number.
#pragma once

#include "segments/table.hpp"

namespace fastcurve::core::segments {

struct Goal {
  int segments;             // 0: choose
  std::int64_t min_points;  // 0: the default
  std::int64_t rows;
  double rss_floor;  // an RSS this low is as good as none
};

/// The distinct x that each of so many segments must cover.
std::int64_t min_points_for(const Table& table, const Goal& goal, int segments);

/// The table must have room for the segments. The result is no worse than `known`, if given.
Chain search(const Table& table, const Goal& goal, const Knots& known = {});

/// The best chain near one that was found on a coarser table, whose cells held about `reach` of
/// this one's.
Chain settle(const Table& table, const Goal& goal, const Knots& knots, int reach);

}  // namespace fastcurve::core::segments
