// A start with many segments, for far less than it costs to add them one at a time.
#pragma once

#include "models/segments/table.hpp"

namespace fastcurve::core::segments {

/// A good chain of any count, if each knot costs `price`. As on a Grid, one best part is kept for
/// each place, but here for all knot numbers together.
Knots priced_chain(const Table& table, std::int64_t min_points, double price);

}  // namespace fastcurve::core::segments
