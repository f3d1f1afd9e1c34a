// Where the knots go. Every list here is ascending and holds the ends of the data.
#pragma once

#include <vector>

#include "fastcurve/core/spline.hpp"
#include "models/spline/detail.hpp"

namespace fastcurve::core {

/// Up to this many distinct x, each gets a knot.
inline constexpr std::size_t kFewKnots = 50;

/// A stretch without rows is a gap if it is this many times as wide as the knots beside it lie.
inline constexpr double kSpacingsToAGap = 16.0;

/// The values inside the domain, each once, between its ends.
std::vector<double> knots_within(std::vector<double> values, Interval domain);

/// Those of the options, which must lie in the domain unless they may be trimmed.
std::vector<double> given_knots(const SplineOptions& options, Interval domain);

/// Without those so close to a neighbour that the penalty between them would be rounding.
std::vector<double> separated(const std::vector<double>& knots);

/// With the wide cells cut up, as quantiles alone leave thin tails too few knots.
std::vector<double> with_wide_cells_cut(const std::vector<double>& knots);

/// Enough for that detail. None parts the rows of a cell.
std::vector<double> knots_for(const CellData& data, const Detail& detail);

}  // namespace fastcurve::core
