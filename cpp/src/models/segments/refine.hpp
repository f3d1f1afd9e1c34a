// The best knots for the rows: a search on the table, which is refined around them until it is
// exact.
#pragma once

#include "models/segments/search.hpp"
#include "models/segments/source.hpp"

namespace fastcurve::core::segments {

/// Knots of the source's final table, on x that the caller's units can hold. Throws if the data has
/// no room for the segments.
Knots searched_knots(Source& source, const Goal& goal);

}  // namespace fastcurve::core::segments
