// The best knots for the rows: a search on the table, which is refined around them until it is
// exact.
#pragma once

#include "models/segments/search.hpp"
#include "models/segments/source.hpp"

namespace fastcurve::core::segments {

/// Knots of the source's final table, from a chain that a search of its present one has found.
Knots refined_knots(Source& source, const Goal& goal, Chain chain);

/// The nearest local optimum to these knots, with as many of each kind.
Knots held_knots(Source& source, const Goal& goal, Knots knots);

/// Puts the knots on x that the caller's units can hold.
void round_knots(const Source& source, Knots& knots);

}  // namespace fastcurve::core::segments
