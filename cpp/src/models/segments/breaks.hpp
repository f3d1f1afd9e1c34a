// The breaks between lines: how many, of which kind and where, under the noise that the data show.
#pragma once

#include "models/segments/result.hpp"
#include "models/segments/search.hpp"
#include "models/segments/source.hpp"

namespace fastcurve::core::segments {

/// Knots of the source's final table, which is left with the prices that chose them. Throws if the
/// data has no room for the segments.
Knots find_breaks(const Task& task, Source& source, Goal goal);

/// Over the level of the noise, if the table's prices have one.
ResidualSums residuals_of(const Table& table, const Knots& knots);

}  // namespace fastcurve::core::segments
