// The search for the best knots on a table, their number included.
#pragma once

#include "models/segments/search.hpp"

namespace fastcurve::core::segments {

/// The table must have room for the segments. The result is no worse than `known`, if given.
Chain search(const Table& table, const Goal& goal, const Knots& known = {});

}  // namespace fastcurve::core::segments
